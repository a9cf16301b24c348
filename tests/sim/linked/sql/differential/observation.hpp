#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tests/sim/linked/sql/random/grammar.hpp"

namespace lastseat::sim::sql {

// One connection, once everything that a step set off has come to rest.
struct Observation {
  std::string heard;  // Rows, counts, warnings and errors, if its statement ended in this step.
  std::set<std::size_t> blockers;
  bool dropped = false;  // By the idle time-out.

  bool operator==(const Observation&) const = default;
};

struct ObservedStep {
  Action action;
  std::vector<Observation> sessions;
  // Two sessions could run at once, so that PostgreSQL's answer may depend on which is quicker.
  bool raced = false;
};

inline constexpr const char* session_opening = "SET deadlock_timeout = '1ms'";

// By step: a number that decides the order in which its woken sessions go on. 0 is first come.
using Luck = std::map<std::size_t, std::size_t>;

// Plays the schedule on the simulated database, then ends every transaction and reads the tables.
std::vector<ObservedStep> simulate(const RandomSchedule& schedule, const Luck& luck);

}  // namespace lastseat::sim::sql
