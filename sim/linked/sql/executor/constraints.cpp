#include <algorithm>

#include "sim/linked/sql/executor/execution.hpp"

namespace lastseat::sim::sql {

// Checks NOT NULL and CHECK, and adds the index keys that are expressions.
void Execution::validate(const TableStore& table, Cells& values) {
  const pgsql::Table& definition = table.definition();
  const std::size_t width = definition.columns.size();
  values.resize(width + table.computed_keys.size());
  current_[pgsql::own_row] = {values.data()};
  for (std::size_t at = 0; at < width; ++at) {
    if (!definition.columns[at].not_null || !is_null(values[at])) continue;
    throw SqlError("23502", "null value in column " + in_quotes(definition.columns[at].name) +
                                " of relation " + in_quotes(definition.name) +
                                " violates not-null constraint");
  }
  for (const pgsql::Check& check : definition.checks) {
    if (evaluate(*check.condition) != Value(false)) continue;
    throw SqlError("23514", "new row for relation " + in_quotes(definition.name) +
                                " violates check constraint " + in_quotes(check.name));
  }
  try {
    for (std::size_t at = width; at < values.size(); ++at) {
      values[at] = evaluate(*table.computed_keys[at - width]);
    }
  } catch (const SqlError& error) {
    throw UnsupportedSql(std::string("an index key that fails (") + error.what() + ")", 0);
  }
}

bool Execution::belongs_in(const TableStore& table, std::size_t index, const Cells& values) {
  const std::vector<pgsql::Index>& indexes = table.definition().indexes;
  current_[pgsql::own_row] = {values.data()};
  return index == indexes.size() || !indexes[index].predicate || holds(*indexes[index].predicate);
}

// Enters a version in each index in turn, waiting where a unique key is in doubt. False if one
// of the `arbiters` has the key already.
Task<bool> Execution::link(Version& version, Version* predecessor,
                           std::span<const std::size_t> arbiters) {
  TableStore& table = *version.table;
  const std::vector<pgsql::Index>& indexes = table.definition().indexes;
  for (std::size_t index = 0; index < table.indexes.size(); ++index) {
    if (!belongs_in(table, index, version.values)) continue;
    const auto kept = [&](std::size_t slot) {
      return predecessor->values[slot] == version.values[slot];
    };
    if (index < indexes.size() && indexes[index].unique &&
        !(predecessor && predecessor->entries[index].linked &&
          std::ranges::all_of(table.indexes[index].slots, kept))) {
      const Version* rival = co_await locks_.find_duplicate(table, index, version.values);
      if (rival && std::ranges::count(arbiters, index) > 0) co_return false;
      if (rival) {
        throw SqlError("23505", "duplicate key value violates unique constraint " +
                                    in_quotes(indexes[index].name));
      }
    }
    table.link(version, index, predecessor);
  }
  co_return true;
}

}  // namespace lastseat::sim::sql
