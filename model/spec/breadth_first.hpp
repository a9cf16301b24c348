#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/spec/specification.hpp"

namespace lastseat::model {

struct Counterexample {
  std::string property;
  std::vector<Command> commands;  // As few as can break it.
};

struct Exploration {
  bool complete = false;  // Every reachable state was visited.
  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
  std::uint64_t resting_states = 0;  // Those in which only a buyer or the organiser could act.
  std::uint32_t depth = 0;           // Of the last state visited. All shallower ones were too.
  std::optional<Counterexample> counterexample;
};

struct ExplorationOptions {
  // Asked every few thousand states; false stops the search.
  std::function<bool(const Exploration& so_far)> go_on;
  // Takes the place of Specification::apply, to try out a change to the rules.
  std::function<std::optional<Sale>(const Sale&, Command)> apply;
};

// The most memory that a search needs for each state, at the moment when its table grows.
inline constexpr std::uint64_t peak_bytes_per_state = 80;

// Explicit-state model checking: visits every state breadth first, and checks the invariants.
// Throws std::invalid_argument if the rules are too large.
Exploration explore(const Specification& specification, const ExplorationOptions& options = {});

}  // namespace lastseat::model
