#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/frame/command.hpp"
#include "sim/scenarios/scenario.hpp"

// The options that several commands share, and their readers.
namespace lastseat::cli {

inline constexpr const char* default_out_folder = "lastseat-out";
inline constexpr const char* result_file_name = "result.json";

inline constexpr Option scenario_option{
    "SCENARIO", "", "A built-in scenario or a TOML file; \"default\" if left out"};
inline constexpr Option set_option{"--set", "SECTION.KEY=VALUE",
                                   "Override a key of the scenario; repeatable"};
inline constexpr Option faults_option{"--faults", "none|all|A,B", "Which faults may fire"};
inline constexpr Option property_option{"--property", "NAME", "Judge only this one; repeatable"};
inline constexpr Option expect_option{"--expect", "NAME",
                                      "Judge only this one; exit 0 if it breaks, 1 if not"};
inline constexpr Option time_option{"--time", "DURATION", "Stop after this long, as in 90s or 2m"};
inline constexpr Option jobs_option{"--jobs", "N", "Threads; one for each core by default"};
inline constexpr Option out_option{"--out", "DIR",
                                   "Where traces and result.json go; lastseat-out by default"};
inline constexpr Option json_option{"--json", "", "Print the result as one JSON object"};
inline constexpr Option junit_option{"--junit", "FILE", "Also write the result as JUnit XML"};

// SCENARIO, with --set and --faults applied.
sim::Scenario scenario_from(const Arguments& arguments);

// Applies --set and --faults, and checks that the design can run.
sim::Scenario with_overrides(sim::Scenario scenario, const Arguments& arguments);

// --property or --expect. Empty for all.
std::vector<std::string> properties_from(const Arguments& arguments);

unsigned jobs_from(const Arguments& arguments);

std::filesystem::path out_folder_from(const Arguments& arguments);

// The files named. A folder stands for the files at any depth in it whose names have this ending.
std::vector<std::filesystem::path> files_from(const std::vector<std::string>& names,
                                              std::string_view ending);

// "lastseat COMMAND" with the SCENARIO, --from, --set and --faults that were typed, and
// `properties`, quoted for a shell.
std::string command_line(std::string_view command, const Arguments& arguments,
                         const std::vector<std::string>& properties);

}  // namespace lastseat::cli
