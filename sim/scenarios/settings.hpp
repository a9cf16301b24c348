#pragma once

#include <span>
#include <string_view>

#include <toml++/toml.h>

#include "sim/scenarios/keys.hpp"
#include "sim/scenarios/values.hpp"

// From TOML's values to a scenario's members.
namespace lastseat::sim {

// Throws traces::BadInput, with advice on the usual slips.
toml::table parse_toml(std::string_view text, std::string_view source);

// Refuses a section that no key belongs to.
void check_section(std::span<const ScenarioKey> keys, std::string_view section,
                   const Origin& origin);

const ScenarioKey& find_key(std::span<const ScenarioKey> keys, std::string_view section,
                            std::string_view name, const Origin& origin);

impl::Setting read_setting(const ScenarioKey& key, const toml::node& value, const Origin& origin);

void assign_key(std::span<const ScenarioKey> keys, Scenario& scenario, std::string_view assignment,
                const Origin& origin);

}  // namespace lastseat::sim
