#include "sim/linked/sql/core/row_locks.hpp"

#include <algorithm>
#include <array>

#include <boost/container/small_vector.hpp>

#include "sim/kernel/assertion.hpp"
#include "sim/linked/sql/core/locks.hpp"
#include "sim/linked/sql/core/transactions.hpp"

namespace lastseat::sim::sql {
namespace {

// Where a statement stopped, for Session::trail.
enum class Stop : std::uint8_t { lockers = 1, successor, latest, duplicate };

LockResult fate_of(const Version& version) {
  return version.successor ? LockResult::updated : LockResult::deleted;
}

// Lockers that have ended count too, as they do in a tuple's hint bits.
LockMode strongest_lock(const Version& version) {
  return std::ranges::max(version.lockers, {}, &Locker::mode).mode;
}

bool is_committed_writer(const Version& version, const Locker& locker) {
  return locker.writes && version.died != never && !is_running(locker.xid);
}

bool clash(const TableStore& table, std::size_t index, const Cells& one, const Cells& other) {
  const pgsql::Index& constraint = table.definition().indexes[index];
  for (std::size_t key = 0; key < constraint.keys.size(); ++key) {
    const std::size_t slot = table.indexes[index].slots[key];
    if (!is_true(apply(constraint.unique ? Function::equal : constraint.exclusions[key],
                       std::array{one[slot], other[slot]}, pgsql::Type::boolean,
                       constraint.keys[key]->type)))
      return false;
  }
  return true;
}

// SKIP LOCKED goes on to the next row; NOWAIT fails.
void decline_to_wait(const Version& version, WaitPolicy policy) {
  if (policy != WaitPolicy::fail) return;
  throw SqlError("55P03", "could not obtain lock on row in relation " +
                              in_quotes(version.table->definition().name));
}

}  // namespace

void inherit_lockers(const Version& old_version, Version& new_version) {
  for (const Locker& locker : old_version.lockers) {
    if (!locker.writes && is_running(locker.xid)) new_version.lockers.push_back(locker);
  }
}

LockResult RowLocks::inspect(const Version& version, LockMode mode) {
  database_.accesses.locked(session_, version, is_shared(mode));
  if (version.creator.session == &session_ && version.created_in >= command_)
    return LockResult::own_insert;
  if (version.deleter.session == &session_) return LockResult::own_change;
  if (std::ranges::any_of(version.lockers, is_running, &Locker::xid))
    return LockResult::maybe_in_use;
  return version.died == never ? LockResult::taken : fate_of(version);
}

bool RowLocks::is_own(const Locker& locker) const {
  return locker.xid.session == &session_ && is_running(locker.xid);
}

bool RowLocks::blocks(const Version& version, const Locker& locker, LockMode mode) const {
  return conflict(locker.mode, mode) && !is_own(locker) &&
         (is_running(locker.xid) || is_committed_writer(version, locker));
}

bool RowLocks::must_sleep(const Version& version, LockMode mode) const {
  if (version.lockers.size() == 1 && is_own(version.lockers[0])) return false;
  if (mode != LockMode::no_key_update) return conflict(strongest_lock(version), mode);
  return std::ranges::any_of(version.lockers,
                             [&](auto& locker) { return blocks(version, locker, mode); });
}

LockResult RowLocks::record(Version& version, LockMode mode, bool writes) {
  std::vector<Locker>& lockers = version.lockers;
  Locker added{session_.xid(), mode, writes, take_rank(database_, session_)};
  if (lockers.size() == 1 && lockers[0].xid == added.xid) {
    added.mode = std::max(mode, lockers[0].mode);
    lockers.clear();
  }
  std::erase_if(lockers, [&](const Locker& locker) {
    return !is_running(locker.xid) && !is_committed_writer(version, locker);
  });
  // Two transactions never both write one version.
  const auto rival_writer = [&](const Locker& other) { return other.writes && !is_own(other); };
  LASTSEAT_ASSERT(!writes || std::ranges::none_of(lockers, rival_writer));
  lockers.insert(std::ranges::upper_bound(lockers, added.rank, {}, &Locker::rank), added);
  ++version.locker_changes;
  session_.locked_rows = true;
  return LockResult::taken;
}

LockResult RowLocks::conclude(LockResult outcome) {
  give_up_turn(database_, session_);
  session_.trail.add(outcome);
  return outcome;
}

Task<LockResult> RowLocks::lock(Version& version, pgsql::RowLock wanted, bool follow) {
  if (inspect(version, wanted.mode) != LockResult::taken)
    return lock_contested(version, wanted, follow);
  return Task<LockResult>(conclude(record(version, wanted.mode, false)));
}

Task<LockResult> RowLocks::lock_contested(Version& version, pgsql::RowLock wanted, bool follow) {
  const auto own = [&](const Locker& locker) { return is_own(locker); };
  // A session that holds a lock on the row skips the queue, whose waiters are waiting for it.
  const bool takes_turn = std::ranges::none_of(version.lockers, own);
  for (;;) {
    const LockResult found = inspect(version, wanted.mode);
    if (found == LockResult::own_insert || found == LockResult::own_change)
      co_return conclude(found);
    if (found == LockResult::taken) break;
    for (const Locker& locker : version.lockers) {
      if (is_own(locker) && locker.mode >= wanted.mode) co_return conclude(LockResult::taken);
    }
    const bool sleeps = must_sleep(version, wanted.mode);
    // An update made during the wait is handled by the next pass of the loop.
    Version* const successor = version.successor;
    const std::uint64_t changes = version.locker_changes;
    if (sleeps && found != LockResult::maybe_in_use) co_return conclude(found);
    if (sleeps) {
      const bool waited = co_await wait_for_lockers(version, wanted, takes_turn);
      if (!waited) co_return conclude(LockResult::skipped);
    }
    if (follow && successor && (sleeps || wanted.mode == LockMode::key_share)) {
      const LockResult later = co_await lock_successors(successor, wanted.mode);
      if (later != LockResult::taken) co_return conclude(later);
    }
    if (version.locker_changes != changes) continue;
    if (sleeps && version.superseded()) co_return conclude(fate_of(version));
    break;
  }
  co_return conclude(record(version, wanted.mode, false));
}

// Takes the row's tuple lock, then waits for the lockers that were already there.
Task<bool> RowLocks::wait_for_lockers(Version& version, pgsql::RowLock wanted, bool takes_turn) {
  const LockQueue::Claim claim{session_.xid(), wanted.mode};
  database_.accesses.locked(session_, version);
  session_.contested = &version;
  session_.seen_lockers = version.lockers;
  session_.seen_changes = version.locker_changes;
  session_.trail.add(Stop::lockers);
  const auto own = [&](const LockQueue::Claim& held) { return held.owner.session == &session_; };
  if (takes_turn && std::ranges::none_of(version.turn.holders, own)) {
    if (wanted.policy == WaitPolicy::wait) {
      co_await acquire(database_, version.turn, claim);
    } else if (!try_acquire(version.turn, claim)) {
      decline_to_wait(version, wanted.policy);
      co_return false;
    }
  }
  for (const Locker& locker : session_.seen_lockers) {
    if (is_own(locker) || !is_running(locker.xid) || !conflict(locker.mode, wanted.mode)) continue;
    if (wanted.policy != WaitPolicy::wait) {
      decline_to_wait(version, wanted.policy);
      co_return false;
    }
    co_await wait_for_transaction(database_, session_, locker.xid);
    database_.accesses.locked(session_, version);
  }
  database_.accesses.locked(session_, version);
  co_return true;
}

// Waits whatever the policy is, as PostgreSQL does.
Task<LockResult> RowLocks::lock_successors(Version* version, LockMode mode) {
  const auto own = [&](const Locker& locker) { return is_own(locker); };
  while (version && !version->rolled_back()) {
    database_.accesses.locked(session_, *version);
    session_.trail.add(Stop::successor, version->values);
    const auto first = std::ranges::find_if(version->lockers, [&](const Locker& locker) {
      return own(locker) || blocks(*version, locker, mode);
    });
    if (first == version->lockers.end()) {
      record(*version, mode, false);
    } else if (!own(*first)) {
      const Xid holder = first->xid;
      if (!is_running(holder)) co_return fate_of(*version);
      co_await wait_for_transaction(database_, session_, holder);
      continue;
    }
    version = version->successor;
  }
  co_return LockResult::taken;
}

Task<LockResult> RowLocks::lock_latest(Version*& version, pgsql::RowLock wanted, bool follow) {
  LockResult outcome = co_await lock(*version, wanted, follow);
  while (outcome == LockResult::updated) {
    if (version->died == never) throw UnsupportedSql("this race between three row locks", 0);
    version = version->successor;
    // Later versions are awaited without the tuple lock, so the queue's order ends at an update.
    for (;;) {
      database_.accesses.locked(session_, *version);
      session_.trail.add(Stop::latest, version->values);
      const Xid writer = version->deleter;
      if (writer.session && writer.session != &session_) {
        decline_to_wait(*version, wanted.policy);
        if (wanted.policy == WaitPolicy::skip) co_return conclude(LockResult::skipped);
        co_await wait_for_transaction(database_, session_, writer);
        continue;
      }
      if (!version->superseded()) break;
      if (!version->successor) co_return conclude(LockResult::deleted);
      version = version->successor;
    }
    outcome = co_await lock(*version, wanted, follow);
  }
  co_return outcome == LockResult::own_insert ? LockResult::own_change : outcome;
}

Task<LockResult> RowLocks::claim(Version& version, LockMode mode) {
  take_rank(database_, session_);
  if (inspect(version, mode) != LockResult::taken) return claim_contested(version, mode);
  return Task<LockResult>(conclude(record(version, mode, true)));
}

Task<LockResult> RowLocks::claim_contested(Version& version, LockMode mode) {
  const pgsql::RowLock wanted{mode, WaitPolicy::wait};
  for (;;) {
    const LockResult found = inspect(version, mode);
    if (found == LockResult::taken) break;
    if (found != LockResult::maybe_in_use) co_return conclude(found);
    const std::uint64_t changes = version.locker_changes;
    const auto own = [&](const Locker& locker) { return is_own(locker); };
    const auto blocking = [&](const Locker& locker) { return blocks(version, locker, mode); };
    if (std::ranges::any_of(version.lockers, blocking)) {
      co_await wait_for_lockers(version, wanted, std::ranges::none_of(version.lockers, own));
    }
    if (version.locker_changes != changes) continue;
    if (version.superseded()) co_return conclude(fate_of(version));
    break;
  }
  co_return conclude(record(version, mode, true));
}

Task<Version*> RowLocks::find_duplicate(TableStore& table, std::size_t index, const Cells& row) {
  IndexStore& store = table.indexes[index];
  boost::container::small_vector<Value, 2> values;
  for (const std::size_t slot : store.slots) values.push_back(row[slot]);
  const std::span<const Value> key(values.data(), values.size());
  if (std::ranges::any_of(key, is_null)) co_return nullptr;
  for (;;) {
    database_.accesses.used_key(session_, table, index, row);
    Xid undecided;
    for (auto entry = store.first_at(key); !undecided.session; ++entry) {
      if (entry == store.entries.end() || store.compare(*entry->version, key) != 0) {
        session_.trail.add(Stop::duplicate);
        co_return nullptr;
      }
      Version& rival = *entry->version;
      if (rival.creator.session && rival.creator.session != &session_) {
        undecided = rival.creator;
      } else if (!rival.superseded()) {
        session_.trail.add(Stop::duplicate, rival.values);
        co_return &rival;
      } else if (rival.deleter.session != &session_) {
        undecided = rival.deleter;
      }
    }
    co_await wait_for_transaction(database_, session_, undecided);
  }
}

Task<Version*> RowLocks::find_clash(TableStore& table, std::size_t index, const Cells& row,
                                    bool waits) {
  const auto is_rival = [&](const Version& other) {
    return &other.values != &row && other.entries[index].linked && other.died == never &&
           other.deleter.session != &session_ && clash(table, index, row, other.values);
  };
  for (;;) {
    database_.accesses.used_key(session_, table, index, row);
    const auto rival = std::ranges::find_if(table.versions, is_rival);
    session_.trail.add(Stop::duplicate, rival == table.versions.end());
    if (rival == table.versions.end()) co_return nullptr;
    const Xid undecided = rival->creator.session && rival->creator.session != &session_
                              ? rival->creator
                              : rival->deleter;
    if (!undecided.session || !waits) co_return &*rival;
    co_await wait_for_transaction(database_, session_, undecided);
  }
}

}  // namespace lastseat::sim::sql
