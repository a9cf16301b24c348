#pragma once

#include <memory>
#include <span>
#include <string>

#include "impl/pgsql/sqlite/bridge.hpp"
#include "sim/linked/sql/executor/plan.hpp"

namespace lastseat::sim::sql {

class Execution;

// A SQLite connection that stores nothing. Its one virtual table, engine_rows(scan, keys...),
// shows the running statement's snapshot.
class SqliteHost {
 public:
  SqliteHost();

  std::unique_ptr<sqlite3_stmt, FinalizeStatement> prepare(const std::string& sql,
                                                           std::size_t offset);
  // Runs a block to its end, and gives its rows one after another.
  Cells run(Execution& execution, const Block& block, std::span<const pgsql::Type> types);

  Execution& execution() const { return *execution_; }
  pgsql::SqliteBridge& bridge() { return bridge_; }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  pgsql::SqliteBridge bridge_;
  Execution* execution_ = nullptr;
};

}  // namespace lastseat::sim::sql
