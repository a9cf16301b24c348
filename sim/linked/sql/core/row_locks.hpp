#pragma once

#include <cstdint>

#include "sim/linked/sql/core/database.hpp"
#include "sim/linked/sql/core/task.hpp"

namespace lastseat::sim::sql {

// How an attempt on a row version ended.
enum class LockResult : std::uint8_t {
  taken,
  skipped,       // SKIP LOCKED would have had to wait.
  own_insert,    // This very command made the version.
  own_change,    // This very command has already updated or deleted it.
  updated,       // By a transaction that has committed.
  deleted,       // Likewise.
  maybe_in_use,  // Provisional: some locker is still running.
};

// One command's dealings with row locks, by the rules of PostgreSQL's heap (README.tuplock).
class RowLocks {
 public:
  RowLocks(Database& database, Session& session, std::uint32_t command)
      : database_(database), session_(session), command_(command) {}

  // Locks this version. With `follow`, a lock that tolerates an update covers its results too.
  Task<LockResult> lock(Version& version, pgsql::RowLock wanted, bool follow);
  // Locks the row's newest version, and points `version` at it.
  Task<LockResult> lock_latest(Version*& version, pgsql::RowLock wanted, bool follow);
  // Waits until this version may be updated or deleted, and if so records the writer's lock.
  Task<LockResult> claim(Version& version, LockMode mode);
  // The waits of a unique check: gives a live version that has `row`'s key in `index`.
  Task<Version*> find_duplicate(TableStore& table, std::size_t index, const Cells& row);
  // The same for an exclusion or a deferrable constraint, whose index may hold `row` already.
  // Unless it `waits`, a version whose fate is open counts too.
  Task<Version*> find_clash(TableStore& table, std::size_t index, const Cells& row, bool waits);

 private:
  LockResult inspect(const Version& version, LockMode mode);
  bool is_own(const Locker& locker) const;
  bool blocks(const Version& version, const Locker& locker, LockMode mode) const;
  bool must_sleep(const Version& version, LockMode mode) const;
  LockResult record(Version& version, LockMode mode, bool writes);
  LockResult conclude(LockResult outcome);

  Task<LockResult> lock_contested(Version& version, pgsql::RowLock wanted, bool follow);
  Task<LockResult> claim_contested(Version& version, LockMode mode);
  Task<LockResult> lock_successors(Version* version, LockMode mode);
  Task<bool> wait_for_lockers(Version& version, pgsql::RowLock wanted, bool takes_turn);

  Database& database_;
  Session& session_;
  std::uint32_t command_;
};

// Gives an update's new version the key-share locks that others hold on the old one.
void inherit_lockers(const Version& old_version, Version& new_version);

}  // namespace lastseat::sim::sql
