#pragma once

#include <string>
#include <vector>

#include "sim/lockstep/postgres_server.hpp"

namespace lastseat::sim::lockstep {

// The rows of every table, kept so that each sale can start from them. Sequences run on, so that
// what a warm service has cached about one sale's ids cannot be taken for the next one's.
class TableSnapshot {
 public:
  // If `tell_changes`, each table also gets a trigger that reports the rows written, for stories.
  TableSnapshot(PostgresServer& server, bool tell_changes);

  void restore();

 private:
  struct Table {
    std::string name;
    std::string refill;  // Empty if it had no rows.
    std::string mark;    // Changes whenever its rows do.
  };

  std::vector<std::vector<std::string>> marks();

  PostgresServer& server_;
  std::vector<Table> tables_;
};

}  // namespace lastseat::sim::lockstep
