#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "sim/linked/sql/core/session.hpp"
#include "sim/linked/sql/core/table_store.hpp"

namespace lastseat::sim::sql {

// Reports each call's reads and writes, for partial-order reduction. What a snapshot sees changes
// only at a commit, so scans commute with uncommitted writes. Locks and unique keys change at once,
// and again when their transaction ends.
class Accesses {
 public:
  AccessListener* listener = nullptr;

  // A scan of the entries of `index` that begin with `prefix`, or of the whole table.
  void scanned(const TableStore& table, std::optional<std::size_t> index,
               std::span<const Value> prefix) const;
  void committed(const Version& version) const;

  void locked(Session& session, const Version& version, bool shared = false) const;
  void used_key(Session& session, const TableStore& table, std::size_t index,
                const Cells& row) const;
  // An insert or delete: the row's lock, and each of its unique keys.
  void wrote(Session& session, const Version& version) const;
  void used_advisory_lock(Session& session, std::uint64_t key) const;
  // The end of a transaction or a savepoint.
  void released(const Session& session) const;

  void used_counter(std::uint64_t counter) const;
  // Who waits for whom, and in what order they wake, is one resource.
  void used_waits() const;
  // So is all that serializable transactions know of each other.
  void used_conflict_graph() const;
  void used_schema(bool changed) const;

 private:
  void hold(Session& session, std::uint64_t resource, bool shared = false) const;
};

}  // namespace lastseat::sim::sql
