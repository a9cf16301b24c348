#include <algorithm>
#include <string>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "sim/scenarios/keys.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/support/text.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::sim {
namespace {

// Escapes whatever a terminal would act on, which is more than TOML asks for.
std::string toml_string(std::string_view text) {
  const std::string valid = traces::valid_utf8(text);
  std::string quoted = "\"";
  for (std::string_view rest = valid; !rest.empty();) {
    const auto [code, bytes] = traces::first_character(rest);
    const std::string_view character = rest.substr(0, bytes);
    if (code == '"' || code == '\\') quoted += '\\';
    quoted += traces::printable(character) == character
                  ? std::string(character)
                  : fmt::format("\\u{:04X}", static_cast<std::uint32_t>(code));
    rest.remove_prefix(bytes);
  }
  return quoted + '"';
}

std::string toml_list(std::vector<std::string> items) {
  std::ranges::transform(items, items.begin(), toml_string);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::vector<std::string> names_in(FaultSet faults) {
  std::vector<std::string> names;
  for (std::size_t fault = 0; fault < faults.size(); ++fault) {
    if (faults[fault]) names.emplace_back(traces::fault_names.at(fault));
  }
  return names;
}

// As --set takes it.
std::string bare_value(const ScenarioKey& key, const Scenario& scenario) {
  const impl::Setting value = key.get(scenario);
  if (key.type == ScenarioKey::Type::faults) {
    const FaultSet faults = scenario.faults.enabled;
    if (faults.all() || faults.none()) return faults.all() ? "all" : "none";
    return fmt::format("{}", fmt::join(names_in(faults), ","));
  }
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<std::int64_t>(&value)) return std::to_string(*number);
  if (const auto* duration = std::get_if<Duration>(&value)) return format_duration(*duration);
  return std::get<std::string>(value);
}

std::string toml_value(const ScenarioKey& key, const Scenario& scenario) {
  using enum ScenarioKey::Type;
  // Never "all", which will mean more in a release that has more faults.
  if (key.type == faults) return toml_list(names_in(scenario.faults.enabled));
  const std::string bare = bare_value(key, scenario);
  return (key.type == flag || key.type == number) && bare != any_value ? bare : toml_string(bare);
}

std::string explanation(const ScenarioKey& key) {
  std::string_view help = key.help;
  if (help.ends_with('.')) help.remove_suffix(1);
  if (key.words.empty()) return fmt::format("# {} ({})\n", traces::printable(help), key.allowed());
  std::string text = fmt::format("# {}:\n", traces::printable(help));
  std::size_t width = 0;
  for (const auto& word : key.words) width = std::max(width, word.name.size());
  for (const auto& word : key.words) {
    text += traces::printable(fmt::format("#   {:{}}  {}{}", word.name, width,
                                          word.flawed ? "(flawed) " : "", word.help));
    text += '\n';
  }
  if (key.drawn) text += fmt::format("#   {:{}}  Each seed draws one\n", any_value, width);
  return text;
}

}  // namespace

std::string to_toml(const Scenario& scenario, TomlStyle style) {
  std::string toml = fmt::format("schema_version = {}\n", scenario_format_version);
  if (!scenario.summary.empty()) toml += "summary = " + toml_string(scenario.summary) + "\n";
  if (!scenario.expect.empty()) toml += "expect = " + toml_list(scenario.expect) + "\n";
  if (!scenario.mend.empty()) toml += "mend = " + toml_list(scenario.mend) + "\n";
  if (scenario.service) {
    // Relative, so that a trace made by CI replays in another copy of the repository.
    const std::string file = std::filesystem::proximate(scenario.service->file).string();
    toml += "\n[service]\nfile = " + toml_string(file) + "\n";
  }
  std::string section;
  for (const ScenarioKey& key : scenario_keys()) {
    if (key.section != section) toml += "\n[" + (section = key.section) + "]\n";
    if (style == TomlStyle::explained) toml += explanation(key);
    toml += fmt::format("{} = {}\n", key.name, toml_value(key, scenario));
  }
  return toml;
}

std::vector<std::string> differences(const Scenario& scenario, const Scenario& base) {
  std::vector<std::string> assignments;
  for (const ScenarioKey& key : scenario_keys()) {
    if (key.get(scenario) != key.get(base))
      assignments.push_back(key.path() + "=" + bare_value(key, scenario));
  }
  return assignments;
}

}  // namespace lastseat::sim
