#pragma once

#include <filesystem>

#include <toml++/toml.h>

#include "sim/scenarios/values.hpp"

namespace lastseat::sim {

// Reads the [service] section of `file` over that of its base. The first such section also makes
// the sale small enough for lockstep, unless the base has sized it.
void read_service_section(Scenario& scenario, const toml::table& section,
                          const std::filesystem::path& file, const Origin& origin);

}  // namespace lastseat::sim
