#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/scenarios/scenario.hpp"
#include "traces/support/input.hpp"

// Scenario files, as docs/scenarios.md describes them. Every function here throws traces::BadInput.
namespace lastseat::sim {

// "default" first, then in alphabetical order.
std::vector<std::string> builtin_scenarios();

// A built-in's name, or the path of a TOML file, which is then named after its stem.
Scenario load_scenario(std::string_view name_or_path);

// From text that stands alone, such as Trace::scenario: its `base`, if any, must be a built-in.
// `source` names the text in errors.
Scenario parse_scenario(std::string_view toml, std::string_view name, std::string_view source);

// Such text only names the file that has its [service]. This reads it and [shop] from there.
void load_service(Scenario& scenario);

// Applies "section.key=VALUE", where VALUE is a TOML value or a bare word. Errors name `flag`.
void set_key(Scenario& scenario, std::string_view assignment, std::string_view flag = "--set");

// "none", "all" or "crash,pause". Errors name `flag`.
FaultSet parse_faults(std::string_view list, std::string_view flag = "--faults");

// "250ms", "1.5s", "10m", "1h30m". Errors name `flag`.
Duration parse_duration(std::string_view text, std::string_view flag);

// What parse_duration reads back exactly.
std::string format_duration(Duration duration);

enum class TomlStyle {
  plain,      // For traces.
  explained,  // With each key's help and allowed values, for people.
};

// Sets every key, so that the text needs no base and no default.
std::string to_toml(const Scenario& scenario, TomlStyle style = TomlStyle::plain);

// "section.key=VALUE" for each key in which `scenario` differs from `base`; set_key reads them.
std::vector<std::string> differences(const Scenario& scenario, const Scenario& base);

}  // namespace lastseat::sim
