#pragma once

#include "impl/pgsql/parsed_sql.hpp"
#include "sim/linked/sql/core/database.hpp"

namespace lastseat::sim::sql {

// Runs BEGIN, COMMIT, SET and the like. `alone` is whether its text holds no other statement.
void run_control(Database& database, Session& session, const pgsql::Statement& statement,
                 bool alone);

// What any error does: it undoes the innermost savepoint, or else the whole transaction, at once.
void fail_transaction(Database& database, Session& session);
// Throws if a read-only transaction may not run the statement.
void require_writable(const pgsql::Statement& statement);

}  // namespace lastseat::sim::sql
