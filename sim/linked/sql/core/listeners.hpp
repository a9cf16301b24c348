#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "impl/ports/sql.hpp"

namespace lastseat::sim::sql {

// Small and dense, from 0. A closed session's id may be given out again.
enum class SessionId : std::uint32_t {};

// What a session starts with, as libpq's `options` would set. Zero is off.
struct SessionSettings {
  impl::Duration lock_timeout{};
  impl::Duration idle_in_transaction_timeout{};
};

// Hears of each row that a statement writes, as it is written and so before any commit.
class RowListener {
 public:
  virtual ~RowListener() = default;
  // `before` is empty for an insert and `after` for a delete.
  virtual void row_written(SessionId session, std::string_view table,
                           std::span<const std::string> columns,
                           std::span<const impl::Value> before,
                           std::span<const impl::Value> after) = 0;
};

// Hears what each call depends on and changes, so that a search can tell which calls commute.
// Two calls commute unless they name the same resource and one of them writes it.
class AccessListener {
 public:
  virtual ~AccessListener() = default;
  virtual void accessed(std::uint64_t resource, bool written) = 0;
};

// Hears what a client would be shown beside the last result: notices, and each statement's rows.
class ClientListener {
 public:
  virtual ~ClientListener() = default;
  virtual void notice(SessionId session, std::string_view severity, std::string_view message) = 0;
  // A statement has succeeded. Any cells come row after row, as PostgreSQL prints them.
  virtual void finished(SessionId session, std::span<const std::string> columns,
                        std::span<const std::string> cells) = 0;
};

// Stands in for the planner, where a statement locks several rows and fixes no order for them.
class OrderChooser {
 public:
  virtual ~OrderChooser() = default;
  virtual bool goes_backwards(SessionId session) = 0;
};

// The order of rows where SQL leaves it open.
enum class RowOrder : std::uint8_t {
  // By key, whatever the history. Writes to different rows then commute, as a search needs.
  key,
  // As PostgreSQL's small tables have it: an updated row moves to the end.
  heap,
};

}  // namespace lastseat::sim::sql
