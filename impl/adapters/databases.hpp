#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "impl/http/event_loop.hpp"
#include "impl/ports/database.hpp"

namespace lastseat::impl::live {

// How long a task waits for a connection before the database counts as unavailable.
inline constexpr Duration connection_patience = std::chrono::seconds(30);

// `url` is anything that libpq accepts. Connections are made when first needed, and again when
// lost. Throws std::invalid_argument for a malformed URL, without repeating it.
std::unique_ptr<Database> open_postgres(EventLoop& loop, const std::string& url,
                                        std::size_t pool_size,
                                        std::unique_ptr<Database> replica = nullptr);

// Creates the file if need be, for its owner alone. Throws std::runtime_error if it cannot be used.
std::unique_ptr<Database> open_sqlite(EventLoop& loop, const std::string& path);

// A connection taken for a single statement.
struct BorrowedLease {
  ~BorrowedLease() {
    if (lease != Lease{}) database.release(lease, false);
  }

  Database& database;
  Lease lease{};
};

// As throw_if_failed, and logs what will become a 500.
inline void log_and_throw_if_failed(const Result& result, const Statement& statement) {
  try {
    throw_if_failed(result, statement.on_failure);
  } catch (const SqlError& error) {
    log_line(std::string("error: ") + error.what() + ", in: " + std::string(statement.sql.text()));
    throw;
  }
}

}  // namespace lastseat::impl::live
