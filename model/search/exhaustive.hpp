#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/search/move.hpp"
#include "model/use.hpp"
#include "sim/scenarios/scenario.hpp"
#include "traces/trace.hpp"

// Every untimed run of the real service, within a budget of faults and detours.
namespace lastseat::model::exhaustive {

// The monitors, as the search sees them. Each thread has its own.
class Referee {
 public:
  virtual ~Referee() = default;

  virtual void start_run() = 0;
  virtual void observe(const traces::Event& event) = 0;
  // All that it has observed in this run so far only repeated an earlier run.
  virtual void end_replay() = 0;
  // `used` has a bit for each of the design's chosen `parts` that ran.
  virtual void end_run(std::span<const std::string> parts, std::uint64_t used) = 0;
  virtual const std::vector<traces::Failure>& failures() const = 0;
  // Covers all that the monitors remember.
  virtual std::uint64_t state_hash() const = 0;
  // What the event reads and writes of that.
  virtual std::vector<Use> uses_of(const traces::Event& event) const = 0;
};

struct SearchCounts {
  std::uint64_t executions = 0;
  std::uint64_t states = 0;
  std::uint64_t rests = 0;  // The states that follow a move of the clock. No reduction loses one.
};

struct SearchOptions {
  Budget bounds;
  bool reduce = true;  // Skip orders of steps that make no difference.
  bool merge = true;   // Stop at a state that has been seen.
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
  enum class End { complete, failure, stopped, out_of_memory, not_deterministic, cyclic };

  End end = End::complete;
  SearchCounts counts;
  std::set<std::uint64_t> outcomes;             // Of the runs that reached their end.
  std::vector<Counterexample> counterexamples;  // One for each property found broken.
};

// Uses one thread for each referee.
SearchResult search(const sim::Scenario& scenario, const std::vector<Referee*>& referees,
                    const SearchOptions& options);

}  // namespace lastseat::model::exhaustive
