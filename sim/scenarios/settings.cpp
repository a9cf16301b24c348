#include "sim/scenarios/settings.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "sim/scenarios/load.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::sim {
namespace {

// toml++ limits the nesting of arrays, but recurses once for each dot of a key.
constexpr std::ptrdiff_t max_dots = 2000;

std::string_view numbered_line(std::string_view text, std::size_t number) {
  for (; number > 1 && text.find('\n') != std::string_view::npos; --number) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return text.substr(0, text.find_first_of("\r\n"));
}

std::string advice_on(std::string_view line) {
  if (line.find("\u201C") != std::string_view::npos ||
      line.find("\u2018") != std::string_view::npos) {
    return "; use straight quotes";
  }
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) return "";
  const std::string_view value =
      trimmed(line.substr(0, line.find('#')).substr(std::min(equals + 1, line.find('#'))));
  if (value == "True" || value == "TRUE")
    return "; write true, in small letters and without quotes";
  if (value == "False" || value == "FALSE")
    return "; write false, in small letters and without quotes";
  const auto letter = [](unsigned char symbol) { return std::isalpha(symbol) != 0; };
  const bool bare = value.find_first_of("\"'[{") == std::string_view::npos &&
                    std::ranges::any_of(value, letter) && value != "true" && value != "false";
  return bare ? "; words and durations go in quotes, as in " + quoted_word(value) : "";
}

std::string as_written(const toml::node& value) {
  if (value.is_table()) return "a table";
  if (value.is_array()) return "a list";
  if (value.is_string()) return quoted_word(value.as_string()->get());
  // toml++ would show 49.99 as 49.990000000000002.
  if (value.is_floating_point()) return fmt::format("{:#}", value.as_floating_point()->get());
  std::ostringstream text;
  text << toml::node_view(value);
  return text.str();
}

std::optional<FaultSet> faults_in(const toml::node& value, const Origin& origin) {
  if (value.is_string()) return read_faults(value.as_string()->get(), origin);
  if (!value.is_array()) return std::nullopt;
  FaultSet faults;
  for (const toml::node& fault : *value.as_array()) {
    const Origin there{origin.source, origin.line == 0 ? 0 : fault.source().begin.line};
    if (!fault.is_string()) there.refuse("a fault is a name in quotes, not " + as_written(fault));
    faults |= read_faults(fault.as_string()->get(), there);
  }
  return faults;
}

// Nothing if the value has the wrong type or is out of bounds.
std::optional<impl::Setting> allowed_setting(const ScenarioKey& key, const toml::node& value,
                                             const Origin& origin) {
  const auto within = [&](std::int64_t number) {
    return number >= key.least && number <= key.most;
  };
  const std::optional<std::string> text = value.value_exact<std::string>();
  if (key.drawn && text == any_value) return *text;
  switch (key.type) {
    case ScenarioKey::Type::currency:
      if (text && text->size() == 3 &&
          std::ranges::all_of(*text, [](char letter) { return letter >= 'a' && letter <= 'z'; }))
        return *text;
      break;
    case ScenarioKey::Type::flag:
      if (value.is_boolean()) return value.as_boolean()->get();
      break;
    case ScenarioKey::Type::number:
      if (value.is_integer() && within(value.as_integer()->get())) return value.as_integer()->get();
      break;
    case ScenarioKey::Type::duration:
      if (value.is_number()) origin.refuse(key.path() + R"( needs a unit, as in "30s" or "10m")");
      if (text && within(read_duration(*text, origin).count())) return read_duration(*text, origin);
      break;
    case ScenarioKey::Type::word: {
      if (!text) break;
      const std::vector<std::string> words = key.word_names();
      if (words.empty() || std::ranges::count(words, *text) > 0) return *text;
      origin.refuse(fmt::format("unknown value {} for {}{}", quoted_word(*text), key.path(),
                                traces::suggest(*text, words)));
    }
    case ScenarioKey::Type::faults:
      if (const auto faults = faults_in(value, origin))
        return static_cast<std::int64_t>(faults->to_ulong());
      break;
  }
  return std::nullopt;
}

// A table whose one member, "value", is `text` as TOML if it is that, and else as a word.
toml::table value_or_word(std::string_view text, const Origin& origin) {
  const bool meant_as_toml = text.find_first_of("\"'[{") == 0;
  try {
    toml::table table = parse_toml("value = " + std::string(text), origin.source);
    if (table.size() == 1 && (meant_as_toml || text.find('#') == std::string_view::npos))
      return table;
  } catch (const traces::BadInput&) {
    if (meant_as_toml) {
      origin.refuse(traces::shortened(text, 60) +
                    R"( is not a TOML value; write a list as a,b or '["a", "b"]')");
    }
  }
  return toml::table{{"value", std::string(text)}};
}

}  // namespace

toml::table parse_toml(std::string_view text, std::string_view source) {
  if (std::ranges::count(text, '.') > max_dots) {
    throw traces::BadInput(source, 0,
                           fmt::format("nested too deeply: it has over {} dots", max_dots));
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw traces::BadInput(source, line,
                           fmt::format("not valid TOML: {}{}", error.description(),
                                       advice_on(numbered_line(text, line))));
  }
}

void check_section(std::span<const ScenarioKey> keys, std::string_view section,
                   const Origin& origin) {
  std::vector<std::string> sections;
  for (const ScenarioKey& key : keys) {
    if (key.section == section) return;
    if (sections.empty() || sections.back() != key.section) sections.push_back(key.section);
  }
  sections.insert(sections.end(), {"service", "shop"});
  origin.refuse("unknown section " + quoted_word(section) + traces::suggest(section, sections));
}

const ScenarioKey& find_key(std::span<const ScenarioKey> keys, std::string_view section,
                            std::string_view name, const Origin& origin) {
  check_section(keys, section, origin);
  std::vector<std::string> names;
  std::string elsewhere;
  for (const ScenarioKey& key : keys) {
    if (key.section == section && key.name == name) return key;
    if (key.section == section) names.push_back(key.name);
    if (key.name == name && elsewhere.empty()) elsewhere = "; it belongs in [" + key.section + "]";
  }
  if (name == "base" || name == "summary" || name == "expect" || name == "mend") {
    elsewhere = "; it belongs at the top of a file, before any section";
  }
  origin.refuse(fmt::format("unknown key {} in [{}]{}", quoted_word(name), section,
                            elsewhere.empty() ? traces::suggest(name, names) : elsewhere));
}

impl::Setting read_setting(const ScenarioKey& key, const toml::node& value, const Origin& origin) {
  if (const auto setting = allowed_setting(key, value, origin)) return *setting;
  const bool is_price = key.path() == "sale.price" && !value.is_integer();
  origin.refuse(fmt::format("{} must be {}, not {}{}", key.path(), key.allowed(), as_written(value),
                            is_price ? "; a price is in cents, so 49.99 is written 4999" : ""));
}

void assign_key(std::span<const ScenarioKey> keys, Scenario& scenario, std::string_view assignment,
                const Origin& origin) {
  const std::size_t equals = assignment.find('=');
  const std::string_view path = trimmed(assignment.substr(0, equals));
  const std::size_t dot = path.find('.');
  if (equals == std::string_view::npos || dot == std::string_view::npos) {
    const auto meant = std::ranges::find(keys, path, &ScenarioKey::name);
    origin.refuse(
        fmt::format("{} should read section.key=VALUE, as in {}", quoted_word(assignment),
                    meant == keys.end() ? "design.hold=redis" : meant->path() + "=VALUE"));
  }
  if (path.starts_with("service.")) {
    if (path != "service.file")
      origin.refuse("a trace could not repeat this; put it in a file, and give service.file=PATH");
    scenario.service = Scenario::Service{.file = trimmed(assignment.substr(equals + 1))};
    return;
  }
  const ScenarioKey& key = find_key(keys, path.substr(0, dot), path.substr(dot + 1), origin);
  const toml::table parsed = value_or_word(trimmed(assignment.substr(equals + 1)), origin);
  key.set(scenario, read_setting(key, *parsed.get("value"), origin));
}

void set_key(Scenario& scenario, std::string_view assignment, std::string_view flag) {
  assign_key(scenario_keys(), scenario, assignment, {flag});
}

}  // namespace lastseat::sim
