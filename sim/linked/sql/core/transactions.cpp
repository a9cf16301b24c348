#include "sim/linked/sql/core/transactions.hpp"

#include "sim/kernel/assertion.hpp"
#include "sim/linked/sql/core/locks.hpp"

namespace lastseat::sim::sql {
namespace {

std::uint64_t next_serial(Session& session) {
  session.subtransactions.emplace_back();
  return session.first_serial + session.subtransactions.size() - 1;
}

// Every subtransaction begun since `serial` lies within it.
void end_subtransactions(Session& session, std::uint64_t serial, Subtransaction::State state) {
  for (std::size_t at = serial - session.first_serial; at < session.subtransactions.size(); ++at) {
    Subtransaction& part = session.subtransactions[at];
    if (part.state != Subtransaction::State::aborted) part.state = state;
  }
}

void undo_level(Database& database, Session& session, const Level& level) {
  if (database.schema_changer == &session) database.schema_in_doubt = true;
  while (session.writes.size() > level.writes_before) undo_last_write(database, session);
  session.settings = level.settings_before;
  session.lasting = level.lasting_before;
  end_subtransactions(session, level.serial, Subtransaction::State::aborted);
}

void let_go(Database& database, Session& session, std::uint64_t serial) {
  database.accesses.released(session);
  wake_waiters(database, session, serial);
  release_advisory_locks(database, session, serial);
}

void end_transaction(Database& database, Session& session, std::uint64_t commit) {
  if (session.serial) database.conflicts.end(session, commit);
  session.deferred.clear();
  session.timings.clear();
  let_go(database, session, session.first_serial);
  session.first_serial += session.subtransactions.size();
  session.subtransactions.clear();
  session.levels.clear();
  session.writes.clear();
  session.footprint.clear();
  session.block = Session::Block::none;
  session.first_snapshot.reset();
  session.locked_rows = session.used_tables = false;
  if (database.schema_changer == &session) database.schema_changer = nullptr;
}

std::optional<std::uint64_t> oldest_snapshot(const Session& session) {
  if (session.repeatable_read) return session.first_snapshot;
  if (session.readers.empty()) return std::nullopt;
  return session.readers.front().snapshot.commits;
}

// A snapshot kept across calls may later read any row, so it counts as a read of them all.
void report_kept_snapshot(const Database& database, const Session& session, bool newly_taken) {
  if (!database.accesses.listener) return;
  for (const Reader& reader : session.readers) {
    for (const TableStore* table : *reader.tables) database.accesses.scanned(*table, {}, {});
  }
  for (const auto& table : database.tables) {
    if (table && session.repeatable_read && newly_taken) database.accesses.scanned(*table, {}, {});
  }
}

}  // namespace

void begin_transaction(Database& database, Session& session) {
  LASTSEAT_ASSERT(session.levels.empty() && session.writes.empty());
  session.block = Session::Block::single;
  session.began = database.now;
  session.command = 0;
  session.isolate(session.settings.default_isolation);
  session.settings.read_only = session.settings.default_read_only;
  session.deferrable = false;
  add_savepoint(session, "");
}

void commit_transaction(Database& database, Session& session) {
  if (!session.writes.empty() || session.serial) ++database.commits;
  for (const auto& [version, created] : session.writes) {
    LASTSEAT_ASSERT((created ? version->creator : version->deleter).session == &session);
    LASTSEAT_ASSERT((created ? version->born : version->died) == never);
    (created ? version->born : version->died) = database.commits;
    (created ? version->creator : version->deleter) = {};
    if (!created) database.dead_versions.push_back(version);
    database.accesses.committed(*version);
  }
  session.settings = session.lasting;
  end_transaction(database, session, database.commits);
}

void abort_transaction(Database& database, Session& session) {
  if (!session.levels.empty()) undo_level(database, session, session.levels.front());
  end_transaction(database, session, never);
}

void add_savepoint(Session& session, const std::string& name) {
  session.levels.push_back(
      {name, next_serial(session), session.writes.size(), session.settings, session.lasting});
}

void release_savepoint(Database& database, Session& session, std::size_t level) {
  const std::uint64_t serial = session.levels[level].serial;
  end_subtransactions(session, serial, Subtransaction::State::released);
  session.levels.resize(level);
  database.accesses.released(session);
  wake_waiters(database, session, serial);
}

void roll_back_to(Database& database, Session& session, std::size_t level) {
  session.levels.resize(level + 1);
  Level& savepoint = session.levels.back();
  undo_level(database, session, savepoint);
  let_go(database, session, savepoint.serial);
  savepoint.serial = next_serial(session);
}

std::uint64_t take_rank(Database& database, Session& session) {
  // Only heap order needs real ranks. A shared counter would make all first writes conflict.
  if (!database.heap_order) return session.rank;
  for (const Level& level : session.levels) {
    std::uint64_t& rank = subtransaction({&session, level.serial})->rank;
    if (rank == 0) rank = ++database.ranks;
  }
  return subtransaction(session.xid())->rank;
}

Version& create_version(Database& database, Session& session, TableStore& table, Cells& values,
                        std::uint32_t command) {
  take_rank(database, session);
  Version& version = table.add(values);
  version.creator = session.xid();
  version.created_in = command;
  session.writes.push_back({&version, true});
  session.locked_rows = true;
  return version;
}

void delete_version(Database& database, Session& session, Version& version, std::uint32_t command) {
  LASTSEAT_ASSERT(!version.superseded());
  version.deleter = session.xid();
  version.deleted_in = command;
  version.table->written = true;
  session.writes.push_back({&version, false});
  database.accesses.wrote(session, version);
}

void undo_last_write(Database& database, Session& session) {
  const auto [version, created] = session.writes.back();
  session.writes.pop_back();
  if (created) {
    // A waiting statement may still point at it, so it is pruned later like any dead version.
    version->table->remove(*version);
    version->creator = {};
    version->died = ++database.commits;
    database.dead_versions.push_back(version);
  } else {
    version->deleter = {};
    version->successor = nullptr;
  }
}

void undo_commits_after(Database& database, std::uint64_t snapshot) {
  std::erase_if(database.dead_versions,
                [&](const Version* dead) { return !dead->rolled_back() && dead->died > snapshot; });
  for (const auto& table : database.tables) {
    if (!table) continue;
    for (auto next = table->versions.begin(); next != table->versions.end();) {
      Version& version = *next++;
      LASTSEAT_ASSERT(!version.creator.session && !version.deleter.session);
      if (version.born > snapshot) {
        table->remove(version);
        version.born = never;
        version.died = ++database.commits;
        database.dead_versions.push_back(&version);
      } else if (version.died > snapshot) {
        version.died = never;
        version.successor = nullptr;
        version.lockers.clear();
      }
    }
  }
}

void update_horizon(Database& database, Session& session) {
  std::multiset<std::uint64_t>& pinned = database.pinned_snapshots;
  const std::optional<std::uint64_t> wanted = oldest_snapshot(session);
  if (wanted) report_kept_snapshot(database, session, wanted != session.pinned);
  if (wanted != session.pinned) {
    if (session.pinned) pinned.erase(pinned.find(*session.pinned));
    if (wanted) pinned.insert(*wanted);
    session.pinned = wanted;
  }
  const std::uint64_t horizon = pinned.empty() ? database.commits : *pinned.begin();
  while (!database.dead_versions.empty() && database.dead_versions.front()->died <= horizon) {
    Version& dead = *database.dead_versions.front();
    database.dead_versions.pop_front();
    LASTSEAT_ASSERT(dead.rolled_back() || dead.born <= dead.died);
    if (!dead.rolled_back()) dead.table->remove(dead);
    dead.table->recycle(dead);
  }
}

}  // namespace lastseat::sim::sql
