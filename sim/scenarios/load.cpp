#include "sim/scenarios/load.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "sim/scenarios/service_section.hpp"
#include "sim/scenarios/settings.hpp"
#include "sim/scenarios/shop_section.hpp"
#include "traces/support/text.hpp"

namespace lastseat::sim {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_scenario_bytes = 65'536;
constexpr std::size_t max_bases = 16;

const std::map<std::string_view, std::string_view>& builtin_files() {
  static const std::map<std::string_view, std::string_view> files = {
#include "embedded/scenarios.inc"
  };
  return files;
}

struct ScenarioText {
  std::string name;
  std::string source;
  std::string toml;
  std::optional<fs::path> file;  // Only a file may have another file as its base.
};

std::optional<ScenarioText> builtin_text(std::string_view name) {
  const std::string file = std::string(name) + ".toml";
  const auto found = builtin_files().find(file);
  if (found == builtin_files().end()) return std::nullopt;
  return ScenarioText{std::string(name), "sim/scenarios/builtin/" + file,
                      std::string(found->second)};
}

// A built-in wins over a file of the same name, so that a name means the same in every folder.
ScenarioText find_text(std::string_view name, const std::optional<fs::path>& folder,
                       const Origin& origin) {
  if (std::optional<ScenarioText> builtin = builtin_text(name)) return std::move(*builtin);
  const auto refuse = [&](const std::string& cause) {
    return origin.source.empty() ? traces::BadInput(cause)
                                 : traces::BadInput(origin.source, origin.line, cause);
  };
  const fs::path file = folder.value_or("") / name;
  std::error_code error;
  if (folder && !name.empty() && fs::exists(file, error)) {
    return {file.stem().string(), file.string(), traces::read_text_file(file, max_scenario_bytes),
            file};
  }
  if (folder && name.find_first_of("./") != std::string_view::npos) {
    throw refuse(fmt::format("no scenario file at \"{}\"", file.string()));
  }
  std::string advice = traces::suggest(name, builtin_scenarios());
  if (!advice.ends_with('?')) advice = "; `lastseat list` names the built-in ones";
  if (folder && fs::exists(file.string() + ".toml", error))
    advice = fmt::format("; did you mean \"{}.toml\"?", name);
  throw refuse("unknown scenario " + quoted_word(name) + advice);
}

// Reads one text, and through further readers its bases.
class ScenarioReader {
 public:
  ScenarioReader(const std::vector<ScenarioKey>& keys, const ScenarioText& text,
                 const ScenarioReader* child = nullptr)
      : keys_(keys), text_(text), child_(child), table_(parse_toml(text.toml, text.source)) {}

  Scenario read() const {
    check_version();
    Scenario scenario = read_base();
    scenario.name = text_.name;
    scenario.summary = text_at("summary").value_or("");
    scenario.expect = list_at("expect");
    scenario.mend = list_at("mend");
    if (const toml::node* service = table_.get("service")) read_service(scenario, *service);
    if (const toml::node* shop = table_.get("shop")) {
      if (!text_.file) origin_of(*shop).refuse("no request or command comes from a trace's [shop]");
      read_shop_section(scenario, *shop, origin_of(*shop));
    }
    if (scenario.service && text_.file) scenario.service->file = *text_.file;
    for (const auto& [name, value] : table_) read_section(scenario, name.str(), value);
    Scenario mended = scenario;
    for (const std::string& step : scenario.mend)
      assign_key(keys_, mended, step, origin_of(*table_.get("mend")));
    return scenario;
  }

 private:
  Origin origin_of(const toml::node& value) const {
    return {text_.source, value.source().begin.line};
  }

  std::optional<std::string> text_at(std::string_view name) const {
    const toml::node* value = table_.get(name);
    if (value == nullptr) return std::nullopt;
    if (!value->is_string())
      origin_of(*value).refuse(fmt::format("{} must be text in quotes", name));
    return value->as_string()->get();
  }

  // A single string is read as a list of one.
  std::vector<std::string> list_at(std::string_view name) const {
    const toml::node* value = table_.get(name);
    if (value == nullptr) return {};
    if (!value->is_array()) return {*text_at(name)};
    std::vector<std::string> list;
    for (const toml::node& item : *value->as_array()) {
      if (!item.is_string())
        origin_of(item).refuse(fmt::format("{} must list texts in quotes", name));
      list.push_back(item.as_string()->get());
    }
    return list;
  }

  void check_version() const {
    const toml::node* value = table_.get("schema_version");
    if (value == nullptr) return;
    const std::int64_t version = value->value_exact<std::int64_t>().value_or(0);
    if (version < 1) origin_of(*value).refuse("schema_version must be a whole number from 1");
    if (version > scenario_format_version) {
      origin_of(*value).refuse(
          fmt::format("this scenario is in format {}; this lastseat reads up to {}, so upgrade it",
                      version, scenario_format_version));
    }
  }

  Scenario read_base() const {
    const std::optional<std::string> name = text_at("base");
    if (!name) return {};
    const Origin origin = origin_of(*table_.get("base"));
    std::optional<fs::path> folder;
    if (text_.file) folder = text_.file->parent_path();
    const ScenarioText base = find_text(*name, folder, origin);
    std::size_t depth = 0;
    for (const ScenarioReader* reader = this; reader != nullptr; reader = reader->child_) {
      const ScenarioText& other = reader->text_;
      std::error_code error;
      if (base.file && other.file && fs::equivalent(*base.file, *other.file, error)) {
        origin.refuse(
            fmt::format("the bases form a circle: {} is built on this file", quoted_word(*name)));
      }
      if (++depth > max_bases) origin.refuse(fmt::format("more than {} bases in a row", max_bases));
    }
    return ScenarioReader(keys_, base, this).read();
  }

  // Text that stands alone may have come from anyone, so it can only name a file of commands.
  void read_service(Scenario& scenario, const toml::node& section) const {
    const Origin origin = origin_of(section);
    if (!section.is_table()) origin.refuse("service is a section: write [service], then its keys");
    if (text_.file) return read_service_section(scenario, *section.as_table(), *text_.file, origin);
    const std::optional<std::string> file = section.at_path("file").value_exact<std::string>();
    if (!file || section.as_table()->size() != 1)
      origin.refuse("no command runs from a trace; its [service] may only name a scenario file");
    scenario.service = Scenario::Service{.file = *file};
  }

  void read_section(Scenario& scenario, std::string_view name, const toml::node& section) const {
    static const std::vector<std::string> top_keys = {"base", "summary", "expect", "mend",
                                                      "schema_version"};
    if (name == "service" || name == "shop" || std::ranges::count(top_keys, name) > 0) return;
    const Origin origin = origin_of(section);
    if (!section.is_table()) {
      if (std::ranges::count(keys_, name, &ScenarioKey::section) > 0) {
        origin.refuse(fmt::format("{0} is a section: write [{0}], then its keys", name));
      }
      const auto meant = std::ranges::find(keys_, name, &ScenarioKey::name);
      origin.refuse("unknown key " + quoted_word(name) +
                    (meant == keys_.end() ? traces::suggest(name, top_keys)
                                          : "; it belongs in [" + meant->section + "]"));
    }
    check_section(keys_, name, origin);
    for (const auto& [key_name, value] : *section.as_table()) {
      const ScenarioKey& key = find_key(keys_, name, key_name.str(), origin_of(value));
      key.set(scenario, read_setting(key, value, origin_of(value)));
    }
  }

  const std::vector<ScenarioKey>& keys_;
  const ScenarioText& text_;
  const ScenarioReader* child_;  // The reader of the text that named this one as its base.
  toml::table table_;
};

}  // namespace

std::vector<std::string> builtin_scenarios() {
  std::vector<std::string> names;
  for (const auto& [file, toml] : builtin_files())
    names.emplace_back(file.substr(0, file.rfind('.')));
  std::ranges::sort(names, {},
                    [](const std::string& name) { return name == "default" ? "" : name; });
  return names;
}

Scenario load_scenario(std::string_view name_or_path) {
  return ScenarioReader(scenario_keys(), find_text(name_or_path, fs::path(), {})).read();
}

void load_service(Scenario& scenario) {
  if (!scenario.service || !scenario.service->command.empty()) return;
  const std::string file = scenario.service->file.string();
  std::error_code error;
  if (!fs::is_regular_file(file, error)) {
    throw traces::BadInput(
        fmt::format("the service's commands are in {}, which is not here; run this where the trace "
                    "was made, or give --set service.file=PATH",
                    quoted_word(file)));
  }
  const Scenario source = load_scenario(file);
  scenario.service = source.service;
  scenario.shop = source.shop;
  scenario.promises = source.promises;
  if (!scenario.service) throw traces::BadInput(file, 0, "it has no [service] section");
}

Scenario parse_scenario(std::string_view toml, std::string_view name, std::string_view source) {
  if (toml.size() > max_scenario_bytes) {
    throw traces::BadInput(
        source, 0,
        fmt::format("larger than the limit of {} bytes", traces::with_commas(max_scenario_bytes)));
  }
  const ScenarioText text{std::string(name), std::string(source), std::string(toml)};
  return ScenarioReader(scenario_keys(), text).read();
}

}  // namespace lastseat::sim
