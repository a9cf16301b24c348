#pragma once

#include <coroutine>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/linked/sql/core/digest.hpp"
#include "sim/linked/sql/core/listeners.hpp"
#include "sim/linked/sql/core/settings.hpp"
#include "sim/linked/sql/core/version.hpp"

namespace lastseat::sim::sql {

// One bigint, or two integers; the flag keeps the two kinds apart.
using AdvisoryKey = std::pair<std::int64_t, bool>;

// The transaction itself, or a savepoint in it.
struct Level {
  std::string name;
  std::uint64_t serial = 0;
  std::size_t writes_before = 0;
  Settings settings_before;
  Settings lasting_before;
};

struct Subtransaction {
  enum class State : std::uint8_t { active, released, aborted };

  State state = State::active;
  std::uint64_t rank = 0;  // The order in which PostgreSQL would have given out its id.
};

struct Write {
  Version* version;
  bool created;
};

struct Wait {
  enum class For : std::uint8_t { nothing, transaction, lock, time };

  For what = For::nothing;
  Xid xid;
  LockQueue* queue = nullptr;
  std::optional<impl::Instant> deadlock_check;
  std::optional<impl::Instant> end;  // Of the sleep, or of lock_timeout.
};

// A query in progress: the statement itself, or a foreign key's check within it.
struct Reader {
  Snapshot snapshot;
  const std::vector<TableStore*>* tables;
};

// A constraint to enforce once the statement, or the transaction, has made all its own changes.
struct PendingCheck {
  enum class Of : std::uint8_t { parent, child, index };

  Of of = Of::child;
  std::size_t constraint = 0;  // A foreign key's serial, or a position among the table's indexes.
  Version* before = nullptr;
  Version* after = nullptr;
  // Of a deferred one. Rolling back to a savepoint can undo the write, or the check.
  Xid written_in;
  Xid checked_in;
};

// What a SET CONSTRAINTS said. An empty name stands for all.
struct Timing {
  std::string constraint;
  bool deferred = false;
  Xid set_in;
};

struct SerialTransaction;

struct Session {
  // `single` is the transaction that PostgreSQL wraps round statements outside BEGIN.
  enum class Block : std::uint8_t { none, single, open, failed };

  SessionId id{};
  std::uint64_t rank = 0;  // Its place among a row's lockers, unless PostgreSQL's order is kept.
  bool connected = false;
  bool terminated = false;
  Settings defaults;
  Settings settings;
  Settings lasting;  // What a commit leaves: `settings` without any SET LOCAL.
  std::vector<AdvisoryKey> advisory_keys;  // Those that it may hold.

  Block block = Block::none;
  std::vector<Level> levels;
  std::uint64_t first_serial = 1;
  std::vector<Subtransaction> subtransactions;  // From first_serial on.
  std::vector<Write> writes;
  // The resources that its end will free, and whether it only shares each.
  std::vector<std::pair<std::uint64_t, bool>> footprint;
  std::vector<Session*> waiters;  // For this transaction, or a part of it, to end.
  impl::Instant began;
  std::uint32_t command = 0;
  bool repeatable_read = false;  // Or stronger.
  bool serializable = false;
  bool deferrable = false;
  SerialTransaction* serial = nullptr;  // From its first snapshot on, if it is serializable.
  std::vector<PendingCheck> deferred;
  std::vector<Timing> timings;
  std::optional<std::uint64_t> first_snapshot;
  bool locked_rows = false;
  bool used_tables = false;

  bool busy = false;          // A statement has started and not finished.
  impl::Instant last_active;  // When that statement started, or else when the last one ended.
  std::optional<impl::Instant> statement_deadline;
  Cells parameters;
  std::vector<Reader> readers;
  std::optional<std::uint64_t> pinned;  // The oldest snapshot that it keeps between calls.
  Wait wait;
  std::coroutine_handle<> suspended;
  // The row that the statement is trying to lock, as it found it.
  Version* contested = nullptr;
  std::vector<Locker> seen_lockers;
  std::uint64_t seen_changes = 0;
  // A hash of all that the statement has read outside its snapshot. It stands for the coroutine.
  Digest trail;

  void isolate(pgsql::Isolation level) {
    repeatable_read = level != pgsql::Isolation::read_committed;
    serializable = level == pgsql::Isolation::serializable;
  }
  Xid xid() { return {this, levels.back().serial}; }
};

inline SqlError read_only_error(const std::string& command) {
  return {"25006", "cannot execute " + command + " in a read-only transaction"};
}

inline Subtransaction* subtransaction(Xid xid) {
  Session& session = *xid.session;
  if (xid.serial < session.first_serial) return nullptr;
  return &session.subtransactions[xid.serial - session.first_serial];
}

inline bool is_running(Xid xid) {
  const Subtransaction* found = subtransaction(xid);
  return found && found->state != Subtransaction::State::aborted;
}

// Awaiting this stops the session's statement until the engine resumes it.
struct Suspension : std::suspend_always {
  Session* session;
  void await_suspend(std::coroutine_handle<> statement) const { session->suspended = statement; }
};

}  // namespace lastseat::sim::sql
