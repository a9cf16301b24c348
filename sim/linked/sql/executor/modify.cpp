#include <algorithm>

#include "sim/linked/sql/core/transactions.hpp"
#include "sim/linked/sql/executor/execution.hpp"
#include "sim/linked/sql/executor/foreign_keys.hpp"

namespace lastseat::sim::sql {

Stream Execution::modify(const Query& query, Cells& row) {
  const bool inserts = query.kind == Query::Kind::insert;
  Cells values;
  Stream source = matches_to_lock(query);
  while (co_await source) {
    Task<Version*> write = inserts ? insert_row(query, values) : change_row(query, values);
    Version* written = co_await write;
    if (!written) continue;
    set_row(query.written().id, written);
    co_await project(query.targets, row);
    co_yield true;
  }
  co_return false;
}

Task<Version*> Execution::insert_row(const Query& query, Cells& values) {
  TableStore& table = database_.store(*query.into.table);
  std::span<const std::size_t> arbiters;
  if (query.on_conflict) arbiters = query.on_conflict->arbiters;
  co_await project(query.new_row, values);
  validate(table, values);
  for (;;) {
    Version* rival = nullptr;
    for (const std::size_t index : arbiters) {
      if (rival || !belongs_in(table, index, values)) continue;
      Task<Version*> search = table.definition().indexes[index].unique
                                  ? locks_.find_duplicate(table, index, values)
                                  : locks_.find_clash(table, index, values, true);
      rival = co_await search;
    }
    if (rival) {
      const bool resolved = co_await resolve_conflict(query, rival, values);
      if (resolved) co_return rival;
      continue;
    }
    if (session_.serial) database_.conflicts.insert(*session_.serial, table);
    Version& version = create_version(database_, session_, table, values, snapshot_.command);
    const bool linked = co_await link(version, nullptr, arbiters);
    if (linked) {
      announce(nullptr, &version);
      co_return &version;
    }
    values = version.values;
    rechecks_.clear();
    undo_last_write(database_, session_);
  }
}

// False if the rival has changed, so that the insert must be tried again. Otherwise `rival`
// becomes the row that was written, if any.
Task<bool> Execution::resolve_conflict(const Query& query, Version*& rival, const Cells& proposed) {
  const pgsql::OnConflict& clause = *query.on_conflict;
  if (clause.updates) {
    const bool sets_key = std::ranges::any_of(query.assignments, [&](const auto& assignment) {
      return rival->table->referable_columns[assignment.column];
    });
    const pgsql::RowLock wanted{sets_key ? LockMode::update : LockMode::no_key_update};
    const LockResult outcome = co_await locks_.lock(*rival, wanted, false);
    if (outcome == LockResult::own_insert) {
      throw SqlError("21000", "ON CONFLICT DO UPDATE command cannot affect row a second time");
    }
    if (outcome != LockResult::taken && session_.repeatable_read)
      throw serialization_failure(outcome);
    if (outcome != LockResult::taken) co_return false;
  }
  const bool visible = snapshot_.sees(*rival) || rival->creator.session == &session_;
  // Finding the row there is a read of it.
  if (session_.serial) database_.conflicts.read(*session_.serial, *rival, visible);
  if (session_.repeatable_read && !visible) throw serialization_failure();
  set_row(query.into.id, rival);
  current_[clause.excluded] = {proposed.data()};
  Value wanted = clause.updates;
  if (clause.where) wanted = co_await compute(*clause.where);
  LockResult outcome = LockResult::skipped;
  Cells values;
  if (is_true(wanted)) outcome = co_await update_version(query, rival, values);
  if (outcome != LockResult::taken) rival = nullptr;
  co_return true;
}

// Updates or deletes the current row or, if another got there first, its newest version, provided
// that this still matches. Gives the row for RETURNING.
Task<Version*> Execution::change_row(const Query& query, Cells& values) {
  const std::size_t source = query.from[0].id;
  const bool updates = query.kind == Query::Kind::update;
  Version* version = current_[source].version;
  for (;;) {
    Task<LockResult> attempt =
        updates ? update_version(query, version, values) : remove_version(*version);
    LockResult outcome = co_await attempt;
    if (outcome == LockResult::taken) co_return version;
    if (outcome == LockResult::own_change) co_return nullptr;
    if (session_.repeatable_read) throw serialization_failure(outcome);
    if (outcome == LockResult::deleted) co_return nullptr;
    const Current before = current_[source];
    const pgsql::RowLock wanted{updates ? update_mode_ : LockMode::update};
    outcome = co_await locks_.lock_latest(version, wanted, false);
    if (outcome != LockResult::taken) co_return nullptr;
    set_row(source, version);
    const std::span<const Current> old_rows(&before, 1);
    const bool wanted_still = co_await still_matches(query, old_rows);
    if (!wanted_still) co_return nullptr;
  }
}

// As in PostgreSQL, the new row is computed and checked before the old one is waited for.
Task<LockResult> Execution::update_version(const Query& query, Version*& version, Cells& values) {
  Version& old = *version;
  TableStore& table = *old.table;
  values = old.values;
  ColumnSet changed;
  for (const auto& [column, value] : query.assignments) {
    if (value->waits) {
      Value computed = co_await compute(*value);
      values[column] = std::move(computed);
    } else {
      values[column] = evaluate(*value);
    }
    changed[column] = values[column] != old.values[column];
  }
  validate(table, values);
  update_mode_ =
      (changed & table.referable_columns).any() ? LockMode::update : LockMode::no_key_update;
  const LockResult outcome = co_await locks_.claim(old, update_mode_);
  if (outcome != LockResult::taken) co_return outcome;
  before_overwriting(old);
  delete_version(database_, session_, old, snapshot_.command);
  version = old.successor = &create_version(database_, session_, table, values, snapshot_.command);
  inherit_lockers(old, *version);
  if ((changed & table.indexed_columns).none()) version->root = old.root;
  co_await link(*version, &old, {});
  announce(&old, version);
  co_return outcome;
}

Task<LockResult> Execution::remove_version(Version& version) {
  const LockResult outcome = co_await locks_.claim(version, LockMode::update);
  if (outcome != LockResult::taken) co_return outcome;
  before_overwriting(version);
  delete_version(database_, session_, version, snapshot_.command);
  announce(&version, nullptr);
  co_return outcome;
}

void Execution::before_overwriting(const Version& version) const {
  // A cascade under REPEATABLE READ finds rows that the transaction must not see, and fails on
  // them.
  if (view_ == View::latest && session_.repeatable_read && !version.creator.session &&
      version.born > *session_.first_snapshot) {
    throw serialization_failure();
  }
  if (session_.serial) database_.conflicts.overwrite(*session_.serial, version);
}

void Execution::announce(Version* before, Version* after) {
  const TableStore& table = *(after ? after : before)->table;
  if (after) database_.accesses.wrote(session_, *after);
  context_.foreign_keys.note_write(session_, before, after, checks_);
  checks_.insert(checks_.end(), rechecks_.begin(), rechecks_.end());
  rechecks_.clear();
  if (!database_.row_listener) return;
  const auto columns = [&](const Version* version) {
    return version ? std::span(version->values).first(table.column_names.size())
                   : std::span<const Value>();
  };
  database_.row_listener->row_written(session_.id, table.definition().name, table.column_names,
                                      columns(before), columns(after));
}

}  // namespace lastseat::sim::sql
