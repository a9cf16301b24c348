#include <algorithm>

#include "sim/linked/sql/executor/execution.hpp"

namespace lastseat::sim::sql {

SqlError violation_of(const pgsql::Index& constraint) {
  const std::string name = in_quotes(constraint.name);
  return constraint.unique
             ? SqlError("23505", "duplicate key value violates unique constraint " + name)
             : SqlError("23P01", "conflicting key value violates exclusion constraint " + name);
}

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
    // An update of no indexed column adds no entry to PostgreSQL's indexes.
    const bool is_new =
        index < indexes.size() && !(predecessor && predecessor->root == version.root);
    const Version* rival = nullptr;
    if (is_new && indexes[index].has_one_row_per_key() &&
        !(predecessor && predecessor->entries[index].linked &&
          std::ranges::all_of(table.indexes[index].slots, kept)))
      rival = co_await locks_.find_duplicate(table, index, version.values);
    if (rival && std::ranges::count(arbiters, index) > 0) co_return false;
    if (is_new && session_.serial) database_.conflicts.insert_key(*session_.serial, table, index);
    if (rival) throw violation_of(indexes[index]);
    table.link(version, index, predecessor);
    if (!is_new || !indexes[index].restricts() || indexes[index].has_one_row_per_key()) continue;
    // An exclusion constraint is checked after the entry is made, so two writers can deadlock.
    const bool at_once = indexes[index].deferral == pgsql::Deferral::never;
    const bool yields = std::ranges::count(arbiters, index) > 0;
    rival = co_await locks_.find_clash(table, index, version.values, at_once && !yields);
    if (rival && yields) co_return false;
    if (rival && at_once) throw violation_of(indexes[index]);
    if (rival) rechecks_.push_back({PendingCheck::Of::index, index, nullptr, &version});
  }
  co_return true;
}

}  // namespace lastseat::sim::sql
