#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "sim/linked/sql/core/accesses.hpp"

// PostgreSQL's serializable snapshot isolation (README-SSI). An edge leads from a transaction that
// read something to a concurrent one that overwrote it. Every anomaly has two such edges in a row,
// of which the last transaction commits first, so one transaction of any such chain is aborted.
namespace lastseat::sim::sql {

// What a serializable transaction has read of a table. The locks are those that PostgreSQL takes
// while the table and each of its indexes fit one page.
struct PredicateLocks {
  const TableStore* table = nullptr;
  bool whole = false;
  bool page = false;             // It has read three rows, and so holds all the rows but no gap.
  std::uint64_t indexes = 0;     // A bit for each that it has scanned.
  std::set<std::uint64_t> rows;  // By position.
  std::uint64_t taken = 0;       // When it last grew by a scan. A writer meets older locks first.
};

struct SerialTransaction {
  Session* session = nullptr;  // Until it commits.
  std::uint64_t snapshot = 0;
  std::uint64_t commit = never;
  bool read_only = false;
  bool wrote = false;
  bool doomed = false;
  // The first commit, before its own, of those that overwrote what it read.
  std::uint64_t first_overwrite = never;
  std::vector<SerialTransaction*> readers;      // Of what it overwrote.
  std::vector<SerialTransaction*> overwriters;  // Of what it read.
  std::vector<PredicateLocks> locks;

  bool committed() const { return commit != never; }
  bool locks_row(const Version& version) const;
};

// A read, a write or a commit throws 40001 if its transaction must be aborted.
class ConflictGraph {
 public:
  explicit ConflictGraph(const Accesses& accesses) : accesses_(accesses) {}

  void begin(Session& session);
  // For SERIALIZABLE READ ONLY DEFERRABLE: a running transaction that could make its snapshot
  // unsafe, and whether one that has committed did.
  Session* threat_to(const SerialTransaction& reader) const;
  bool is_unsafe(const SerialTransaction& reader) const;

  void scan(SerialTransaction& reader, const TableStore& table, std::optional<std::size_t> index);
  // For each version that a scan comes upon, visible or not.
  void read(SerialTransaction& reader, const Version& version, bool visible);

  void insert(SerialTransaction& writer, const TableStore& table);
  void insert_key(SerialTransaction& writer, const TableStore& table, std::size_t index);
  void overwrite(SerialTransaction& writer, const Version& version);

  void prepare_commit(SerialTransaction& transaction);
  // `commit` is `never` for an abort.
  void end(Session& session, std::uint64_t commit);

  // Those that run, and those that have committed while one that still runs did.
  std::list<SerialTransaction> transactions;

 private:
  void enter(const SerialTransaction& transaction) const;
  SerialTransaction* writer_of(Xid running, std::uint64_t commit);
  void write(SerialTransaction& writer, const TableStore& table, const auto& covers);

  const Accesses& accesses_;
  std::uint64_t scans_ = 0;
};

}  // namespace lastseat::sim::sql
