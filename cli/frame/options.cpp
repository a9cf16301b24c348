#include "cli/frame/options.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "impl/service/design.hpp"
#include "properties/sweep/outcome.hpp"
#include "sim/scenarios/load.hpp"
#include "sim/targets.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

std::vector<std::filesystem::path> files_in(const std::string& folder, std::string_view ending) {
  std::vector<std::filesystem::path> found;
  try {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.path().string().ends_with(ending) && !entry.is_directory())
        found.push_back(entry.path());
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw traces::BadInput(folder, 0, error.code().message());
  }
  if (found.empty()) {
    throw traces::BadInput(folder, 0, fmt::format("no file in this folder ends in \"{}\"", ending));
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

sim::Scenario scenario_from(const Arguments& arguments) {
  return with_overrides(sim::load_scenario(arguments.text("SCENARIO").value_or("default")),
                        arguments);
}

sim::Scenario with_overrides(sim::Scenario scenario, const Arguments& arguments) {
  for (const std::string& assignment : arguments.all("--set")) sim::set_key(scenario, assignment);
  if (const auto faults = arguments.text("--faults")) {
    scenario.faults.enabled = sim::parse_faults(*faults);
  }
  sim::load_service(scenario);
  try {
    sim::make_target(scenario);
  } catch (const impl::BadDesign& error) {
    throw traces::BadInput(arguments.text("SCENARIO").value_or(scenario.name), 0, error.what());
  }
  return scenario;
}

std::vector<std::string> properties_from(const Arguments& arguments) {
  arguments.refuse_together("--property", "--expect");
  if (arguments.all("--expect").size() > 1) {
    throw traces::BadInput("--expect", 0, "name one property; run again for each other");
  }
  const auto& named = arguments.all(arguments.has("--expect") ? "--expect" : "--property");
  return named.empty() ? named : properties::properties_judged(named);
}

unsigned jobs_from(const Arguments& arguments) {
  return static_cast<unsigned>(
      arguments.number("--jobs", 1, 1024).value_or(properties::available_cores()));
}

std::filesystem::path out_folder_from(const Arguments& arguments) {
  return arguments.text("--out").value_or(default_out_folder);
}

std::vector<std::filesystem::path> files_from(const std::vector<std::string>& names,
                                              std::string_view ending) {
  std::vector<std::filesystem::path> paths;
  for (const std::string& name : names) {
    std::error_code ignored;
    const auto found = std::filesystem::is_directory(name, ignored)
                           ? files_in(name, ending)
                           : std::vector<std::filesystem::path>{name};
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return paths;
}

std::string command_line(std::string_view command, const Arguments& arguments,
                         const std::vector<std::string>& properties) {
  std::string line = fmt::format("{} {}", traces::program_name(), command);
  if (const auto scenario = arguments.text("SCENARIO")) {
    line += " " + traces::shell_word(scenario->starts_with('-') ? "./" + *scenario : *scenario);
  }
  const auto repeat = [&](std::string_view flag, const std::vector<std::string>& values) {
    for (const auto& value : values) line += fmt::format(" {} {}", flag, traces::shell_word(value));
  };
  for (const char* flag : {"--from", "--set", "--faults"}) repeat(flag, arguments.all(flag));
  repeat("--property", properties);
  return line;
}

}  // namespace lastseat::cli
