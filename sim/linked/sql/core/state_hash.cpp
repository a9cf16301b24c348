#include <algorithm>

#include "sim/linked/sql/core/database.hpp"

namespace lastseat::sim::sql {
namespace {

// Sets are summed, so that the order in which they happen to be stored does not count.
class StateHasher {
 public:
  StateHasher(const Database& database, std::span<const std::uint64_t> names)
      : database_(database), names_(names) {
    for (const Session* session : database.sessions) {
      if (session->pinned) observers_.push_back(session);
    }
  }

  std::uint64_t whole() const {
    Digest all(database_.uuids_made, database_.schema_in_doubt, database_.schema_changes);
    for (const std::uint64_t draws : database_.sequence_draws) all.add(draws);
    for (const auto& table : database_.tables) all.add(table ? of_table(*table) : 0);
    for (const auto& [key, queue] : database_.advisory_locks) {
      if (!queue.holders.empty()) all.add(key.first, key.second, of_queue(queue));
    }
    for (const Session* session : database_.woken) all.add(name(*session));
    std::uint64_t sessions = 0;
    for (const SerialTransaction& each : database_.conflicts.transactions)
      sessions += of_serial(each);
    for (const Session* session : database_.sessions) {
      const bool pooled = name(*session) == 0 && session->block == Session::Block::none;
      if (session->connected && !pooled) sessions += of_session(*session);
    }
    return all.add(sessions).value();
  }

 private:
  std::uint64_t name(const Session& session) const {
    const auto id = static_cast<std::size_t>(session.id);
    return id < names_.size() ? names_[id] : Digest(id).value();
  }

  // A subtransaction is hashed by its state and its savepoint depth, since ids differ between runs.
  std::uint64_t of_xid(Xid xid) const {
    if (xid.session && xid.serial == 0) return Digest(name(*xid.session)).value();
    if (!xid.session || !is_running(xid)) return 0;
    const auto depth = std::ranges::count_if(
        xid.session->levels, [&](const Level& level) { return level.serial <= xid.serial; });
    return Digest(name(*xid.session), depth, subtransaction(xid)->state).value();
  }

  // How many of the serializable transactions that are still remembered had committed by then.
  std::uint64_t place_of(std::uint64_t commit) const {
    const auto earlier = [&](const SerialTransaction& each) { return each.commit <= commit; };
    return commit == never ? never
                           : std::ranges::count_if(database_.conflicts.transactions, earlier);
  }

  std::uint64_t name(const SerialTransaction& transaction) const {
    return transaction.session ? name(*transaction.session) : place_of(transaction.commit);
  }

  // How many locks on the same table a writer meets before these.
  std::uint64_t place_of(const PredicateLocks& locks) const {
    std::uint64_t place = 0;
    for (const SerialTransaction& each : database_.conflicts.transactions) {
      place += std::ranges::count_if(each.locks, [&](const PredicateLocks& other) {
        return other.table == locks.table && other.taken < locks.taken;
      });
    }
    return place;
  }

  std::uint64_t of_serial(const SerialTransaction& transaction) const {
    std::uint64_t sets = 0;
    for (const SerialTransaction* reader : transaction.readers)
      sets = Digest(sets, name(*reader)).value();
    for (const PredicateLocks& locks : transaction.locks) {
      sets += Digest(locks.table->definition().id, locks.whole, locks.page, locks.indexes,
                     locks.rows.size(), place_of(locks))
                  .value();
    }
    return Digest(name(transaction), place_of(transaction.snapshot),
                  place_of(transaction.first_overwrite), transaction.read_only, transaction.wrote,
                  transaction.doomed, sets)
        .value();
  }

  // Which serializable transactions have read, made or replaced the version.
  std::uint64_t of_serial_uses(const Version& version) const {
    std::uint64_t uses = 0;
    for (const SerialTransaction& each : database_.conflicts.transactions) {
      uses +=
          Digest(name(each), each.locks_row(version),
                 each.committed() && each.commit == version.born,
                 each.committed() && each.commit == version.died, version.root == version.position)
              .value();
    }
    return uses;
  }

  std::uint64_t of_queue(const LockQueue& queue) const {
    Digest digest(queue.holders.size());
    for (const auto* claims : {&queue.holders, &queue.waiters}) {
      for (const LockQueue::Claim& claim : *claims) digest.add(of_xid(claim.owner), claim.mode);
    }
    return digest.value();
  }

  std::uint64_t of_lockers(const std::vector<Locker>& lockers) const {
    Digest digest;
    for (const Locker& locker : lockers) {
      // A shared lock whose transaction has ended affects nothing, so the hash leaves it out.
      if (is_shared(locker.mode) && !is_running(locker.xid)) continue;
      digest.add(of_xid(locker.xid), locker.mode, locker.writes);
    }
    return digest.value();
  }

  // Under READ COMMITTED a snapshot serves only the statement that took it.
  static bool may_read(const Session& session, const TableStore* table) {
    return session.repeatable_read ||
           std::ranges::any_of(session.readers, [&](const Reader& reader) {
             return std::ranges::count(*reader.tables, table) > 0;
           });
  }

  // Hashes which open snapshots see the version. Sets `needed` if any of them might.
  std::uint64_t of_views(const Version& version, bool& needed) const {
    std::uint64_t views = 0;
    for (const Session* session : observers_) {
      if (*session->pinned >= version.died || !may_read(*session, version.table)) continue;
      needed = true;
      Digest view(name(*session), version.born <= *session->pinned);
      for (const Reader& reader : session->readers) {
        const Snapshot& snapshot = reader.snapshot;
        view.add(snapshot.sees(version), version.died <= snapshot.commits,
                 version.creator.session == session && version.created_in >= snapshot.command);
      }
      if (session->contested == &version) view.add(version.locker_changes == session->seen_changes);
      views += view.value();
    }
    return views;
  }

  static std::uint64_t of_values(const Version& version) {
    if (version.values_hash == 0) version.values_hash = Digest(version.values).value();
    return version.values_hash;
  }

  std::uint64_t of_version(const Version& version) const {
    bool needed = version.died == never;
    const std::uint64_t views = of_views(version, needed);
    if (!needed) return 0;
    const std::uint64_t uses = views + of_serial_uses(version);
    const bool locked = std::ranges::any_of(version.lockers, is_running, &Locker::xid);
    // Most versions are at rest.
    if (uses == 0 && !locked && !version.creator.session && !version.superseded() &&
        !version.successor && version.turn.holders.empty() && version.turn.waiters.empty())
      return of_values(version);
    Digest digest(of_values(version), uses, of_xid(version.creator), of_xid(version.deleter),
                  version.died == never, of_queue(version.turn));
    if (version.died != never || locked) digest.add(of_lockers(version.lockers));
    if (version.creator.session) {
      for (const IndexEntry& entry : version.entries) digest.add(entry.linked);
    }
    for (const Version* later = version.successor; later; later = later->successor) {
      digest.add(of_values(*later));
    }
    return digest.value();
  }

  std::uint64_t of_table(const TableStore& table) const {
    std::uint64_t sum = 0;
    for (const Version& version : table.versions) {
      sum += of_version(version);
      if (database_.heap_order) sum = Digest(sum, version.root).value();
    }
    return sum;
  }

  static std::uint64_t of_settings(const Settings& settings) {
    return Digest(settings.lock_timeout.count(), settings.statement_timeout.count(),
                  settings.idle_timeout.count(), settings.deadlock_timeout.count(),
                  settings.default_isolation, settings.default_read_only, settings.read_only)
        .value();
  }

  std::uint64_t of_session(const Session& session) const {
    const auto time = [](std::optional<impl::Instant> at) { return at ? Value(*at) : Value(); };
    Digest digest(name(session), session.terminated, session.block, of_settings(session.settings));
    if (session.block == Session::Block::none) return digest.value();
    digest.add(of_settings(session.lasting), time(session.began), session.repeatable_read,
               session.first_snapshot.has_value(), session.locked_rows, session.busy);
    for (const Level& level : session.levels) {
      digest.add(impl::text_hash(level.name), of_settings(level.settings_before),
                 of_settings(level.lasting_before));
    }
    digest.add(session.serializable, session.deferrable);
    for (const PendingCheck& check : session.deferred) {
      digest.add(check.of, check.constraint, (check.before ? check.before : check.after)->values,
                 of_xid(check.written_in), of_xid(check.checked_in));
    }
    for (const Timing& timing : session.timings)
      digest.add(impl::text_hash(timing.constraint), timing.deferred, of_xid(timing.set_in));
    for (const Session* waiter : session.waiters) digest.add(name(*waiter));
    if (session.busy || session.settings.idle_timeout.count() > 0)
      digest.add(time(session.last_active));
    if (!session.busy) return digest.value();
    const Wait& wait = session.wait;
    digest.add(session.trail.value(), session.parameters, wait.what, of_xid(wait.xid),
               time(wait.deadlock_check), time(wait.end), time(session.statement_deadline));
    if (session.contested) digest.add(of_lockers(session.seen_lockers));
    return digest.value();
  }

  const Database& database_;
  std::span<const std::uint64_t> names_;
  std::vector<const Session*> observers_;
};

}  // namespace

std::uint64_t hash_state(const Database& database, std::span<const std::uint64_t> session_names) {
  return StateHasher(database, session_names).whole();
}

}  // namespace lastseat::sim::sql
