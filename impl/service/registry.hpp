#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "impl/service/parts.hpp"

namespace lastseat::impl {

class Registry {
 public:
  // The process's registry, which starts with the built-in parts.
  static Registry& instance();

  const std::vector<DesignKey>& keys() const { return keys_; }

  void add_key(DesignKey key) { keys_.push_back(std::move(key)); }
  void add_duration(std::string name, std::string help, Duration fallback);
  // Adds the key that chooses a part for this role.
  template <class Role>
  void role(std::string fallback, std::string help) {
    add_key({std::string(Role::key), std::move(help), std::move(fallback)});
  }

  void add(std::string_view key, DesignKey::Part part, PartFactory factory);
  template <class Implementation>
  void sound(std::string name, std::string help) {
    add(Implementation::key, {std::move(name), std::move(help), false}, make_part<Implementation>);
  }
  template <class Implementation>
  void flawed(std::string name, std::string help) {
    add(Implementation::key, {std::move(name), std::move(help), true}, make_part<Implementation>);
  }

  // Checks each of the design's keys by itself, and fills in the rest. Throws BadDesign.
  Settings complete(const Design& design) const;
  // Makes the chosen parts in the order of their keys, and notes what they need.
  std::vector<std::unique_ptr<const Part>> make(const Settings& settings, Needs& needs) const;

  // Every part that can be made with the other keys at their defaults.
  std::vector<std::unique_ptr<const Part>> make_each() const;

 private:
  std::vector<DesignKey> keys_;
  std::map<std::pair<std::string, std::string>, PartFactory> factories_;
};

// Each folder of parts lists its own.
void add_hold_parts(Registry& registry);
void add_counted_parts(Registry& registry);
void add_payment_parts(Registry& registry);
void add_crowd_parts(Registry& registry);
void add_flawed_parts(Registry& registry);
void add_flawed_counted_parts(Registry& registry);

}  // namespace lastseat::impl
