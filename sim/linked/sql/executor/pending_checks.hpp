#pragma once

#include <vector>

#include "sim/linked/sql/executor/execution.hpp"

// Decides when each constraint is enforced: as its statement ends, or as its transaction does.
namespace lastseat::sim::sql {

// Runs the checks, and those that their cascades add. If it `may_defer`, those whose constraints
// are deferred go to the session instead.
Task<Done> run_checks(ExecutorContext& context, Session& session, std::vector<PendingCheck>& checks,
                      bool may_defer);

// Runs the session's deferred checks: all of them, or those that SET CONSTRAINTS has brought on.
Task<Done> run_deferred_checks(ExecutorContext& context, Session& session, bool all);

}  // namespace lastseat::sim::sql
