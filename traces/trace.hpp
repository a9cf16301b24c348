#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "traces/event.hpp"

namespace lastseat::traces {

enum class TimeMode : std::uint8_t {
  timed,    // Every message has a latency, and the earliest event runs next.
  untimed,  // Messages take no time, and the chooser orders them.
};

enum class Nature : std::uint8_t {
  timing,  // A latency, a route, the length of a delay.
  plan,    // A buyer's ordinary decision: when to come, which seat.
  detour,  // A double click, a declined card, a cancel, a return.
  fault,
  order,  // Which enabled event runs next, in untimed mode.
  sale,   // The value of a scenario key that was left to the seed.
};

// A choice that was not the default, which is 0.
struct Choice {
  std::uint64_t name = 0;
  std::uint32_t value = 0;
  Nature nature = Nature::timing;
  std::string topic;  // For a fault, its name.
};

struct Failure {
  std::string property;
  std::string message;
  // Events that show the violation, by their index in the history. The story is built round them.
  std::vector<std::size_t> evidence;
  std::vector<std::string> near_misses;  // As "It holds if step 27 comes after step 44."
};

// All that is needed to show a run, or to repeat it.
struct Trace {
  std::string scenario_name;
  std::string scenario;  // TOML with every key set, so that no default or base is needed.
  Terms terms;
  std::optional<std::uint64_t> seed;  // None when exhaustive search found it.
  std::string reproduce;              // The command that finds it again.
  TimeMode mode = TimeMode::timed;
  std::vector<std::uint32_t> cast;  // Which of the scenario's buyers take part.
  std::vector<Choice> choices;
  std::optional<Failure> failure;
  std::uint32_t buyers_before_shrinking = 0;
  std::uint32_t faults_before_shrinking = 0;
  std::vector<Event> events;
  std::uint64_t digest = 0;
  std::string version;  // Of the lastseat that wrote it.
  std::string revision;
  std::string summary;  // The scenario's own line about itself.
};

}  // namespace lastseat::traces
