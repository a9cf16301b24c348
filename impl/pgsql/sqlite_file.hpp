#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "impl/ports/sql.hpp"

namespace lastseat::impl::pgsql {

// One blocking connection that runs PostgreSQL's SQL on a SQLite file, for one thread at a time.
// BEGIN takes the file's only write lock, so locking clauses, advisory transaction locks and
// time-outs have nothing to do and are dropped. Unlike PostgreSQL's, sequences roll back.
// The file keeps its DDL as written, from which any connection learns the columns' types.
class SqliteFile {
 public:
  // Opens or creates the file, with a write-ahead log. Throws std::runtime_error if it cannot.
  // A writer that finds the file locked for `patience` fails with 55P03.
  SqliteFile(const std::string& path, std::function<Instant()> clock, Duration patience);
  ~SqliteFile();

  // Failures come as PostgreSQL's SQLSTATEs, and fail the transaction as they do there. Throws
  // UnsupportedSql. Several statements in one text run as one transaction.
  Result execute(const Sql& sql, std::span<const Value> parameters = {});

  // Whether this is a query that changes nothing, though it may ask for locks.
  bool only_reads(const Sql& sql, std::span<const Value> parameters = {});
  bool in_transaction() const;

 private:
  class Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace lastseat::impl::pgsql
