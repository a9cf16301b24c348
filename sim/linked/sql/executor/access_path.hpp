#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "sim/linked/sql/core/database.hpp"

namespace lastseat::sim::sql {

// How to find a table's candidate rows. It only narrows them: every condition is still tested.
struct AccessPath {
  TableStore* table = nullptr;
  std::optional<std::size_t> index;  // Nothing walks the heap.
  // The values of the index's first `equal` keys, then any lower and upper bound on the next.
  Exprs keys;
  std::size_t equal = 0;
  bool has_lower = false;
  bool has_upper = false;
  bool excludes_lower = false;
  bool excludes_upper = false;
  const Expr* among = nullptr;  // An IN that lists the next key's values.
  bool unique = false;
  bool ordered = false;  // It gives the rows as the query's ORDER BY asks.
  bool backward = false;
  bool by_root = false;  // It sorts what it finds, as a bitmap scan does.
  int merit = 0;
};

struct PathRequest {
  const Query& query;
  const Source& source;
  std::span<const std::size_t> unread;  // The sources whose rows are not yet known, this one too.
  bool allows_lists = false;
};

AccessPath choose_path(const Database& database, const PathRequest& request);

}  // namespace lastseat::sim::sql
