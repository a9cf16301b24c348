#pragma once

#include <cstdint>
#include <vector>

#include "sim/linked/sql/core/database.hpp"

namespace lastseat::sim::sql {

// A copy of a database in which no transaction is open.
class Checkpoint {
 public:
  Checkpoint() = default;
  explicit Checkpoint(Database& database);

  // Rewrites only the tables that were written to. No session may be connected.
  void restore(Database& database) const;

 private:
  struct SavedRow {
    Cells values;
    std::uint64_t indexes = 0;  // A bit for each that holds it.
  };

  pgsql::Catalog catalog_;
  std::vector<std::vector<SavedRow>> tables_;
  std::vector<std::uint64_t> sequence_draws_;
  std::uint64_t uuids_made_ = 0;
};

}  // namespace lastseat::sim::sql
