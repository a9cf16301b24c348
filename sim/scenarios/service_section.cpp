#include "sim/scenarios/service_section.hpp"

#include <sstream>

#include <fmt/core.h>

#include "traces/support/input.hpp"

namespace lastseat::sim {
namespace {

constexpr std::size_t most_workers = 16;

std::string text_of(const toml::node& value, std::string_view key, const Origin& origin) {
  const std::optional<std::string> text = value.value_exact<std::string>();
  if (!text || text->find('\0') != std::string::npos)
    origin.refuse(fmt::format("service.{} takes text in quotes", key));
  return *text;
}

// A single string is read as a list of one.
std::vector<std::string> texts_of(const toml::node& value, std::string_view key,
                                  const Origin& origin) {
  if (!value.is_array()) return {text_of(value, key, origin)};
  std::vector<std::string> texts;
  for (const toml::node& item : *value.as_array()) texts.push_back(text_of(item, key, origin));
  return texts;
}

void read_uses(Scenario::Service& service, const toml::node& value, const Origin& origin) {
  service.postgresql = service.redis = false;
  for (const std::string& name : texts_of(value, "uses", origin)) {
    if (name != "postgresql" && name != "redis") {
      origin.refuse(fmt::format(R"(service.uses may list "postgresql" and "redis", not {})",
                                quoted_word(name)));
    }
    (name == "redis" ? service.redis : service.postgresql) = true;
  }
}

void read_env(Scenario::Service& service, const toml::node& table, const Origin& origin) {
  if (!table.is_table()) origin.refuse(R"(service.env is a table, as in env = { NAME = "value" })");
  for (const auto& [name, value] : *table.as_table()) {
    if (name.empty() || name.str().find_first_of(std::string_view("=\0", 2)) != std::string::npos)
      origin.refuse(quoted_word(name) + " cannot name an environment variable");
    std::ostringstream bare;
    if (value.is_integer() || value.is_boolean()) bare << toml::node_view(value);
    service.env[std::string(name)] =
        bare.view().empty() ? text_of(value, "env", origin) : bare.str();
  }
}

void make_small(Scenario& scenario) {
  const Scenario usual;
  if (scenario.buyers.count == usual.buyers.count) scenario.buyers.count = 4;
  if (scenario.draws(Drawn::seats)) scenario.sale.seats = 2;
  scenario.drawn.reset(static_cast<std::size_t>(Drawn::seats));
  // With no store to share, two instances would be two shops.
  if (!scenario.service->postgresql && !scenario.service->redis) scenario.cluster.instances = 1;
}

}  // namespace

void read_service_section(Scenario& scenario, const toml::table& section,
                          const std::filesystem::path& file, const Origin& origin) {
  static const std::vector<std::string> keys = {"command", "setup", "uses",
                                                "workers", "env",   "ready"};
  const bool first = !scenario.service;
  Scenario::Service& service =
      first ? scenario.service.emplace(Scenario::Service{}) : *scenario.service;
  for (const auto& [name, value] : section) {
    const Origin there{origin.source, value.source().begin.line};
    if (name == "command") {
      service.command = text_of(value, name, there);
      service.folder = std::filesystem::absolute(file).parent_path();
    } else if (name == "setup") {
      service.setup = text_of(value, name, there);
    } else if (name == "uses") {
      read_uses(service, value, there);
    } else if (name == "workers") {
      service.workers = texts_of(value, name, there);
      if (service.workers.size() > most_workers)
        there.refuse(fmt::format("service.workers may list at most {} commands", most_workers));
    } else if (name == "env") {
      read_env(service, value, there);
    } else if (name == "ready") {
      service.ready = text_of(value, name, there);
      if (!service.ready.starts_with('/') ||
          service.ready.find_first_of(" \r\n") != std::string::npos)
        there.refuse(R"(service.ready is a path, as in "/healthz")");
    } else {
      there.refuse(fmt::format("unknown key {} in [service]{}", quoted_word(name),
                               traces::suggest(name, keys)));
    }
  }
  if (trimmed(service.command).empty())
    origin.refuse(R"([service] needs a command, as in command = "node server.mjs")");
  if (first) make_small(scenario);
}

}  // namespace lastseat::sim
