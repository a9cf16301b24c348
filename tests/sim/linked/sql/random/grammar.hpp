#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

#include <rapidcheck/Gen.h>

namespace lastseat::sim::sql {

struct Action {
  std::size_t session = 0;
  std::string sql;
};

// An action is passed over if its session is waiting when its turn comes.
struct RandomSchedule {
  std::string setup;
  std::size_t sessions = 2;
  std::string statements;  // The rule that makes its actions.
  std::string closing;     // Reads all of its tables.
  std::vector<Action> actions;
};

std::ostream& operator<<(std::ostream& out, const RandomSchedule& schedule);

// The simulator imitates PostgreSQL 15's choice between scans. For a newer planner, no statement
// leaves the order of its rows to that choice, nor meets another difference that docs/sql.md lists.
enum class Planner { of_15, newer };

// Two to four connections, over the whole supported subset, on very few rows. Under SERIALIZABLE
// each statement reads one table, by its key or by no index, so that the planner has no say.
rc::Gen<RandomSchedule> random_schedules(Planner planner = Planner::of_15);

}  // namespace lastseat::sim::sql
