#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "impl/ports/sql.hpp"
#include "impl/ports/task.hpp"

namespace lastseat::impl {

// The database refused a statement, and the caller had not asked to hear of it.
class SqlError : public std::runtime_error {
 public:
  explicit SqlError(const SqlFailure& failure)
      : std::runtime_error(failure.sqlstate + ": " + failure.message) {}

  std::string_view sqlstate() const { return std::string_view(what()).substr(0, 5); }
};

template <class T>
Value to_value(const T& value) {
  if constexpr (std::is_same_v<T, Value> || std::is_same_v<T, bool> || std::is_same_v<T, Instant>) {
    return value;
  } else if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_convertible_v<T, Duration>) {
    return Duration(value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? to_value(*value) : Value();
  } else {
    return std::string(value);
  }
}

struct Statement {
  enum class OnFailure { raise, report };

  template <class... Parameters>
  Statement(OnFailure failure_policy, const Sql& text, const Parameters&... values)
      : sql(text), on_failure(failure_policy) {
    parameters.reserve(sizeof...(values));
    (parameters.push_back(to_value(values)), ...);
  }

  Sql sql;
  OnFailure on_failure;
  std::vector<Value> parameters;
  bool for_replica = false;
};

// Every adapter passes its results through this. A lost session (class 08, 25P03, 57P0x) throws
// Unavailable; any other failure throws SqlError unless it is to be reported.
void throw_if_failed(const Result& result, Statement::OnFailure on_failure);

// A pooled connection kept between statements. Its meaning is the adapter's; zero is none.
enum class Lease : std::uint64_t {};

class Transaction;

// PostgreSQL at READ COMMITTED, through a bounded pool. Every session starts with these settings,
// so that no lock outlives its holder for long.
class Database {
 public:
  static constexpr Duration lock_timeout = std::chrono::seconds(4);
  static constexpr Duration idle_in_transaction_timeout = std::chrono::seconds(20);

  virtual ~Database() = default;

  // One statement that commits by itself. A failure throws.
  template <class... Parameters>
  Task<Result> run(const Sql& sql, const Parameters&... values) {
    return execute(nullptr, Statement(Statement::OnFailure::raise, sql, values...));
  }
  // The same, but a refusal such as a unique violation comes back in the result.
  template <class... Parameters>
  Task<Result> attempt(const Sql& sql, const Parameters&... values) {
    return execute(nullptr, Statement(Statement::OnFailure::report, sql, values...));
  }

  // A query for the read replica, which may be behind. With no replica, the primary answers.
  template <class... Parameters>
  Task<Result> ask_replica(const Sql& sql, const Parameters&... values) {
    Statement statement(Statement::OnFailure::raise, sql, values...);
    statement.for_replica = true;
    return execute(nullptr, std::move(statement));
  }

  Task<Transaction> begin(Site site = Site::here());
  // With a BEGIN of one's own, such as one that names an isolation level.
  Task<Transaction> begin_with(Sql opening);

  // How many tasks are waiting for a connection.
  virtual std::size_t queue_length() = 0;

  // With no lease, borrows a connection for this statement. With an empty one, waits for a
  // connection and stores it there.
  virtual Task<Result> execute(Lease* lease, Statement statement) = 0;
  // Returns a connection to the pool. If `abandoned`, rolls it back without making anyone wait.
  virtual void release(Lease lease, bool abandoned) noexcept = 0;
};

// Rolled back unless it is committed. After a reported failure it can only be rolled back.
class Transaction {
 public:
  Transaction(Transaction&& other) noexcept
      : database_(other.database_), lease_(std::exchange(other.lease_, {})) {}
  ~Transaction() { abandon(); }

  template <class... Parameters>
  Task<Result> run(const Sql& sql, const Parameters&... values) {
    return execute(Statement(Statement::OnFailure::raise, sql, values...));
  }
  template <class... Parameters>
  Task<Result> attempt(const Sql& sql, const Parameters&... values) {
    return execute(Statement(Statement::OnFailure::report, sql, values...));
  }

  Task<void> commit(Site site = Site::here());
  // Sends ROLLBACK and goes on at once.
  void abandon() noexcept;

 private:
  friend class Database;
  explicit Transaction(Database& database) : database_(&database) {}
  Task<Result> execute(Statement statement);

  Database* database_;
  Lease lease_{};
};

}  // namespace lastseat::impl
