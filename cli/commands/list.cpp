#include <array>
#include <string>
#include <vector>

#include <boost/json/array.hpp>
#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/frame/options.hpp"
#include "cli/frame/terminal.hpp"
#include "cli/results/formats.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

// In the order of traces::fault_names.
constexpr std::array<std::string_view, traces::fault_names.size()> fault_help = {
    "A webhook comes again, perhaps at once, elsewhere or under a new event id",
    "The money, or the news of it, comes around or long after the hold's deadline",
    "Webhooks come out of order, or before the call that caused them returns",
    "A webhook never comes, so only asking the provider reveals the payment",
    "The provider answers 429 or 500, late or never; or a refund fails later",
    "An instance dies between two effects, and restarts empty",
    "An instance freezes, for up to faults.max_pause",
    "A delay, a partition or a reset connection, even after COMMIT was sent",
    "An instance's clock is ahead, behind or jumps, by up to faults.max_skew",
    "Redis loses keys that it had acknowledged",
    "The broker delivers a message again",
    "A read replica falls behind, if the design has one",
    "The standby takes over, if the design has one, with the commits that it has got",
};

constexpr std::string_view any_help =
    R"(# Each seed draws its own value for a key that is "any". Give a value to fix it.
# `lastseat check` draws nothing, and takes the plainest value: 0, 1, false or the first listed.

)";

std::vector<sim::Scenario> listed_scenarios(const Arguments& arguments) {
  if (const auto name = arguments.text("SCENARIO")) return {sim::load_scenario(*name)};
  std::vector<sim::Scenario> scenarios;
  for (const auto& name : sim::builtin_scenarios()) scenarios.push_back(sim::load_scenario(name));
  return scenarios;
}

std::string list_row(std::string_view name, std::string_view help) {
  return fmt::format("  {:<34} {}\n", traces::printable(name), traces::printable(help));
}

std::string catalogue_text(const std::vector<sim::Scenario>& scenarios) {
  std::string sound;
  std::string flawed;
  for (const sim::Scenario& scenario : scenarios) {
    if (scenario.expect.empty()) {
      sound += list_row(scenario.name, scenario.summary);
    } else {
      flawed += list_row(scenario.name, fmt::format("{} [{}]", scenario.summary,
                                                    fmt::join(scenario.expect, ", ")));
    }
  }
  std::string text = "Sound scenarios (lastseat run NAME)\n" + sound +
                     "\nFlawed scenarios, each with what it breaks\n" + flawed +
                     "\nParts (--set design.KEY=PART)\n";
  for (const impl::DesignKey& key : impl::design_keys()) {
    for (const impl::DesignKey::Part& part : key.parts) {
      text += list_row(key.name + "=" + part.name, (part.flawed ? "FLAWED: " : "") + part.help);
    }
  }
  text += "\nProperties (--property NAME)\n";
  for (const auto& property : properties::all_properties())
    text += list_row(property.name, property.meaning);
  text += "\nFaults (--faults A,B)\n";
  for (std::size_t i = 0; i < fault_help.size(); ++i)
    text += list_row(traces::fault_names.at(i), fault_help.at(i));
  return text + "\nlastseat list NAME prints a scenario with every key and its allowed values.\n";
}

boost::json::object catalogue_json(const std::vector<sim::Scenario>& scenarios) {
  using boost::json::array;
  using boost::json::object;
  array listed;
  for (const sim::Scenario& scenario : scenarios) {
    listed.push_back(object{{"name", traces::printable(scenario.name)},
                            {"summary", scenario.summary},
                            {"expect", array(scenario.expect.begin(), scenario.expect.end())},
                            {"mend", array(scenario.mend.begin(), scenario.mend.end())}});
  }
  array parts;
  for (const impl::DesignKey& key : impl::design_keys()) {
    for (const impl::DesignKey::Part& part : key.parts) {
      parts.push_back(object{{"key", "design." + key.name},
                             {"name", part.name},
                             {"summary", part.help},
                             {"flawed", part.flawed}});
    }
  }
  array judged;
  for (const auto& property : properties::all_properties()) {
    judged.push_back(object{{"name", property.name}, {"summary", property.meaning}});
  }
  array faults;
  for (std::size_t i = 0; i < fault_help.size(); ++i) {
    faults.push_back(object{{"name", traces::fault_names.at(i)}, {"summary", fault_help.at(i)}});
  }
  object result = json_preamble("list");
  result["scenarios"] = std::move(listed);
  result["parts"] = std::move(parts);
  result["properties"] = std::move(judged);
  result["faults"] = std::move(faults);
  return result;
}

ExitCode list_catalogue(const Arguments& arguments) {
  const std::vector<sim::Scenario> scenarios = listed_scenarios(arguments);
  if (arguments.has("--json")) {
    boost::json::object result = catalogue_json(scenarios);
    if (arguments.has("SCENARIO")) result["toml"] = sim::to_toml(scenarios.front());
    print(json_line(result));
  } else if (arguments.has("SCENARIO")) {
    print(std::string(any_help) + sim::to_toml(scenarios.front(), sim::TomlStyle::explained));
  } else {
    print(catalogue_text(scenarios));
  }
  return ExitCode::holds;
}

}  // namespace

Command list_command() {
  return {"list",
          "Name the scenarios, parts, properties and faults, or print one scenario in full",
          {{"SCENARIO", "", "A built-in scenario or a TOML file"}, json_option},
          R"(  lastseat list
  lastseat list redis > my-sale.toml)",
          list_catalogue};
}

}  // namespace lastseat::cli
