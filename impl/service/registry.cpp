#include "impl/service/registry.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace lastseat::impl {

namespace {

template <class Named>
std::string names_in(const std::vector<Named>& list) {
  std::string names;
  for (const Named& item : list) names += (names.empty() ? "" : ", ") + item.name;
  return names;
}

void check_setting(const DesignKey& key, const Setting& value) {
  static constexpr std::array types = {"true or false", "a number", "a duration", "a word"};
  if (value.index() != key.fallback.index()) {
    throw BadDesign(fmt::format("design.{} must be {}", key.name, types.at(key.fallback.index())));
  }
  if (const auto* word = std::get_if<std::string>(&value)) {
    if (std::ranges::count(key.parts, *word, &DesignKey::Part::name) == 0) {
      throw BadDesign(fmt::format("design.{} has no part \"{}\"; choose from {}", key.name, *word,
                                  names_in(key.parts)));
    }
  } else if (const auto* count = std::get_if<std::int64_t>(&value)) {
    if (*count < key.least || *count > key.most) {
      throw BadDesign(
          fmt::format("design.{} must be from {} to {}", key.name, key.least, key.most));
    }
  } else if (const auto* time = std::get_if<Duration>(&value)) {
    if (time->count() < key.least || time->count() > key.most) {
      throw BadDesign(fmt::format("design.{} must be from {}ms to {}ms", key.name, key.least / 1000,
                                  key.most / 1000));
    }
  }
}

}  // namespace

Registry& Registry::instance() {
  static Registry registry = [] {
    Registry built_in;
    add_hold_parts(built_in);
    add_counted_parts(built_in);
    add_payment_parts(built_in);
    add_crowd_parts(built_in);
    add_flawed_parts(built_in);
    add_flawed_counted_parts(built_in);
    return built_in;
  }();
  return registry;
}

void Registry::add_duration(std::string name, std::string help, Duration fallback) {
  constexpr Duration least = std::chrono::milliseconds(1);
  constexpr Duration most = std::chrono::days(30);
  add_key({std::move(name), std::move(help), fallback, {}, least.count(), most.count()});
}

void Registry::add(std::string_view key, DesignKey::Part part, PartFactory factory) {
  const auto found = std::ranges::find(keys_, key, &DesignKey::name);
  if (found == keys_.end() || !std::holds_alternative<std::string>(found->fallback)) {
    throw BadDesign(fmt::format("design.{} is not a key that chooses a part", key));
  }
  if (!factories_.try_emplace({found->name, part.name}, std::move(factory)).second) {
    throw BadDesign(fmt::format("design.{} already has a part \"{}\"", key, part.name));
  }
  found->parts.push_back(std::move(part));
}

Settings Registry::complete(const Design& design) const {
  for (const auto& [name, value] : design) {
    const auto key = std::ranges::find(keys_, name, &DesignKey::name);
    if (key == keys_.end()) {
      throw BadDesign(
          fmt::format("there is no key design.{}; the keys are {}", name, names_in(keys_)));
    }
    check_setting(*key, value);
  }
  Design all = design;
  for (const DesignKey& key : keys_) all.try_emplace(key.name, key.fallback);
  return Settings(std::move(all));
}

std::vector<std::unique_ptr<const Part>> Registry::make(const Settings& settings,
                                                        Needs& needs) const {
  std::vector<std::unique_ptr<const Part>> parts;
  for (const DesignKey& key : keys_) {
    for (const DesignKey::Part& part : key.parts) {
      if (part.name != settings.get<std::string>(key.name)) continue;
      parts.push_back(factories_.at({key.name, part.name})(settings));
      parts.back()->declare(needs);
      if (part.flawed) needs.flawed_parts.push_back(key.name + "=" + part.name);
    }
  }
  return parts;
}

std::vector<std::unique_ptr<const Part>> Registry::make_each() const {
  std::vector<std::unique_ptr<const Part>> parts;
  for (const auto& [choice, factory] : factories_) {
    try {
      parts.push_back(factory(complete({{choice.first, choice.second}})));
    } catch (const BadDesign&) {
      continue;
    }
  }
  return parts;
}

std::vector<DesignKey> design_keys() { return Registry::instance().keys(); }

void add_part(std::string_view key, DesignKey::Part part, PartFactory factory) {
  Registry::instance().add(key, std::move(part), std::move(factory));
}

}  // namespace lastseat::impl
