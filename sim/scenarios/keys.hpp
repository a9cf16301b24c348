#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/scenarios/scenario.hpp"

namespace lastseat::sim {

inline constexpr std::int64_t scenario_format_version = 1;

inline constexpr std::string_view any_value = "any";

// One key of a section of a scenario file.
struct ScenarioKey {
  enum class Type {
    flag,
    number,
    duration,
    word,
    currency,
    faults,  // Its Setting is a FaultSet's bits.
  };

  std::string section;
  std::string name;
  std::string help;
  Type type = Type::flag;
  std::vector<impl::DesignKey::Part> words;
  std::int64_t least = 0;  // Of a number, or of a duration in microseconds.
  std::int64_t most = 0;
  std::function<impl::Setting(const Scenario&)> get;
  std::function<void(Scenario&, const impl::Setting&)> set;

  std::optional<Drawn> drawn;  // Set if `any_value` leaves the key to each seed.

  std::string path() const { return section + "." + name; }
  std::vector<std::string> word_names() const;
  // As "a whole number from 1 to 64".
  std::string allowed() const;
};

// Section by section. It is made afresh, because a program may register parts at any time.
std::vector<ScenarioKey> scenario_keys();

}  // namespace lastseat::sim
