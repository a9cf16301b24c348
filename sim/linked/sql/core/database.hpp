#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "impl/pgsql/catalog.hpp"
#include "sim/linked/sql/core/accesses.hpp"
#include "sim/linked/sql/core/serializable.hpp"
#include "sim/linked/sql/core/session.hpp"
#include "sim/linked/sql/core/table_store.hpp"

namespace lastseat::sim::sql {

struct Database {
  bool heap_order = false;
  impl::Instant now;

  pgsql::Catalog catalog;
  std::vector<std::unique_ptr<TableStore>> tables;  // By id, with gaps.
  std::vector<std::uint64_t> sequence_draws;        // Likewise.
  std::uint64_t uuids_made = 0;
  std::uint64_t schema_changes = 0;         // Since the checkpoint.
  const Session* schema_changer = nullptr;  // Until its transaction ends.
  // DDL is not undone, so nothing can be answered once its transaction has failed.
  bool schema_in_doubt = false;

  std::vector<Session*> sessions;
  std::map<AdvisoryKey, LockQueue> advisory_locks;
  std::deque<Session*> woken;

  std::uint64_t commits = 0;
  std::uint64_t ranks = 0;
  std::multiset<std::uint64_t> pinned_snapshots;
  std::deque<Version*> dead_versions;  // In order of death.

  Accesses accesses;
  mutable ConflictGraph conflicts{accesses};  // Reads add to it.
  OrderChooser* order_chooser = nullptr;
  RowListener* row_listener = nullptr;
  ClientListener* client_listener = nullptr;

  // In heap order each read advances the clock, as a real clock would have moved on.
  impl::Instant read_clock() { return heap_order ? now += impl::Duration(1) : now; }
  void notify(const Session& session, std::string_view severity, std::string_view message) const {
    if (client_listener) client_listener->notice(session.id, severity, message);
  }
  TableStore& store(const pgsql::Table& table) const { return *tables[table.id]; }
};

std::uint64_t hash_state(const Database& database, std::span<const std::uint64_t> session_names);

}  // namespace lastseat::sim::sql
