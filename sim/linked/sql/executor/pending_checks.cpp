#include "sim/linked/sql/executor/pending_checks.hpp"

#include "sim/linked/sql/executor/foreign_keys.hpp"

namespace lastseat::sim::sql {
namespace {

bool is_deferred(const Session& session, const std::string& name, pgsql::Deferral deferral) {
  bool deferred = deferral == pgsql::Deferral::deferred;
  for (const Timing& timing : session.timings) {
    if (is_running(timing.set_in) && (timing.constraint.empty() || timing.constraint == name))
      deferred = timing.deferred;
  }
  return deferred && deferral != pgsql::Deferral::never;
}

bool is_deferred(ExecutorContext& context, const Session& session, const PendingCheck& check) {
  if (check.of == PendingCheck::Of::index) {
    const pgsql::Index& index = check.after->table->definition().indexes[check.constraint];
    return is_deferred(session, index.name, index.deferral);
  }
  // RESTRICT and cascades never wait.
  const pgsql::ForeignKey& key = *context.foreign_keys.reference(check).key;
  return is_deferred(session, key.name, key.deferral) &&
         (check.of == PendingCheck::Of::child ||
          (check.after ? key.on_update : key.on_delete) == pgsql::ForeignKey::Action::no_action);
}

Task<Done> recheck_index(Database& database, Session& session, PendingCheck check) {
  Version* row = check.after;
  while (row->successor && row->successor->root == row->root) row = row->successor;
  if (row->superseded()) co_return Done{};
  RowLocks locks(database, session, session.command);
  const Version* rival =
      co_await locks.find_clash(*row->table, check.constraint, row->values, true);
  if (rival) throw violation_of(row->table->definition().indexes[check.constraint]);
  co_return Done{};
}

}  // namespace

Task<Done> run_checks(ExecutorContext& context, Session& session, std::vector<PendingCheck>& checks,
                      bool may_defer) {
  std::size_t next = 0;
  while (next < checks.size()) {
    const PendingCheck check = checks[next++];
    if (may_defer && is_deferred(context, session, check)) {
      session.deferred.emplace_back(check).written_in = session.xid();
    } else if (check.of == PendingCheck::Of::index) {
      co_await recheck_index(context.database, session, check);
    } else {
      co_await context.foreign_keys.enforce(context, session, check, checks);
    }
  }
  co_return Done{};
}

Task<Done> run_deferred_checks(ExecutorContext& context, Session& session, bool all) {
  std::vector<PendingCheck> due;
  for (PendingCheck& check : session.deferred) {
    const bool done = check.checked_in.session && is_running(check.checked_in);
    if (!is_running(check.written_in) || done || (!all && is_deferred(context, session, check)))
      continue;
    check.checked_in = session.xid();
    due.push_back(check);
  }
  co_return co_await run_checks(context, session, due, false);
}

}  // namespace lastseat::sim::sql
