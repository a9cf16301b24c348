#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include "properties/check/move.hpp"
#include "properties/judge.hpp"
#include "sim/scenarios/scenario.hpp"
#include "traces/trace.hpp"

// Explores every untimed run of the real service, within a budget of faults and detours.
namespace lastseat::properties::exhaustive {

struct SearchCounts {
  std::uint64_t executions = 0;
  std::uint64_t states = 0;
  std::uint64_t replays = 0;  // Executions that repeated steps, and arrived where they had before.
  std::uint64_t rests = 0;    // States just after a clock advance. The reduction keeps them all.

  SearchCounts operator+(const SearchCounts& more) const {
    return {executions + more.executions, states + more.states, replays + more.replays,
            rests + more.rests};
  }
};

struct SearchOptions {
  Budget bounds;
  std::vector<std::string> properties;  // All of them if empty.
  unsigned jobs = 1;
  bool reduce = true;  // Partial-order reduction.
  bool merge = true;   // State hashing: stop at a state that has been seen.
  bool rewind = true;  // Restore a state instead of replaying it, if the program can.
  bool keep_going = false;
  std::uint64_t memory_bytes = std::numeric_limits<std::uint64_t>::max();
  // Called on the caller's thread, about ten times a second. Returns false to stop the search.
  std::function<bool(const SearchCounts&)> on_progress;
};

struct Counterexample {
  traces::Failure failure;
  std::vector<traces::Choice> choices;
};

struct SearchResult {
  // `time` is an interruption by a time limit, which only the caller can tell.
  enum class End { complete, failure, time, memory, interrupted, not_deterministic, cyclic };

  End end = End::complete;
  SearchCounts counts;
  std::set<std::uint64_t> outcomes;             // Of the runs that reached their end.
  std::vector<Counterexample> counterexamples;  // One for each property found broken.
  Coverage coverage;
};

SearchResult search(const sim::Scenario& scenario, const SearchOptions& options);

}  // namespace lastseat::properties::exhaustive
