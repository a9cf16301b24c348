#pragma once

#include <memory>
#include <vector>

#include "impl/pgsql/parsed_sql.hpp"
#include "sim/linked/sql/executor/access_path.hpp"

struct sqlite3_stmt;

namespace lastseat::sim::sql {

class SqliteHost;

struct FinalizeStatement {
  void operator()(sqlite3_stmt* statement) const;
};

// What a call of the virtual table stands for: a table's rows, or those of a query that the
// engine runs itself.
struct VirtualScan {
  AccessPath path;
  const Query* query = nullptr;
};

// One table of a join, with the parts of the WHERE that can be tested once it has a row.
struct JoinLoop {
  const Source* source;
  AccessPath path;
  Exprs conditions;
};

// How one query is run. SQLite computes one that combines rows, and matches the rows of most joins.
// Reading one source, and all that can lock or write, is the engine's own work.
struct Block {
  // For a join of tables on simple conditions, which costs less than entering SQLite does.
  std::vector<JoinLoop> loops;
  AccessPath path;   // For a lone table.
  Exprs conditions;  // The WHERE, cheapest first.
  bool conditions_wait = false;
  bool locks_in_any_order = false;  // It may wait for one row while it holds another.

  std::unique_ptr<sqlite3_stmt, FinalizeStatement> sqlite;
  Exprs bindings;  // What its ?1, ?2... stand for.
  // These may wait, so they run first: no SQLite cursor stays open across a wait.
  std::vector<const Query*> inputs;
};

// A statement bound to one catalogue and one list of parameter types.
struct Plan {
  pgsql::Statement statement;
  std::vector<pgsql::Type> parameters;
  std::vector<Block> blocks;  // By query id.
  std::vector<VirtualScan> scans;
  std::vector<TableStore*> tables;
};

// Throws as ParsedSql::bind does.
std::unique_ptr<const Plan> make_plan(const Database& database, SqliteHost& host,
                                      const pgsql::ParsedSql& parsed_sql, std::size_t index,
                                      std::vector<pgsql::Type> parameters);

}  // namespace lastseat::sim::sql
