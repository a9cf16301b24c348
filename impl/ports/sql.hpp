#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "impl/ports/time.hpp"

namespace lastseat::impl {

// A parameter or a cell. The first alternative is NULL; a uuid travels as its text.
using Value = std::variant<std::monostate, bool, std::int64_t, std::string, Instant, Duration>;

// FNV-1a: usable at compile time, and the same on every compiler.
constexpr std::uint64_t text_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash;
}

// The line of the service's code that made a call. Stories point at it; digests ignore it.
struct Site {
  const char* file = "";
  std::uint32_t line = 0;

  static constexpr Site here(const char* file = __builtin_FILE(),
                             std::uint32_t line = __builtin_LINE()) {
    return {file, line};
  }
};

// One statement in PostgreSQL's dialect. Only a constant converts to it, so a user's text can
// reach the database as a parameter and no other way.
class Sql {
 public:
  consteval Sql(const char* text, const char* file = __builtin_FILE(),
                std::uint32_t line = __builtin_LINE())
      : text_(text), hash_(text_hash(text)), site_{file, line} {}

  // For text that is SQL by nature, such as a schedule's step. It must outlive the call.
  static Sql from_text(std::string_view text, Site site = {}) { return {text, site}; }

  // The same statement, credited to another line.
  Sql at(Site site) const {
    Sql moved = *this;
    moved.site_ = site;
    return moved;
  }

  std::string_view text() const { return text_; }
  std::uint64_t hash() const { return hash_; }
  Site site() const { return site_; }

 private:
  Sql(std::string_view text, Site site) : text_(text), hash_(text_hash(text)), site_(site) {}

  std::string_view text_;
  std::uint64_t hash_;
  Site site_;
};

namespace sqlstate {
inline constexpr std::string_view connection_failure = "08006";
inline constexpr std::string_view unique_violation = "23505";
inline constexpr std::string_view check_violation = "23514";
inline constexpr std::string_view idle_in_transaction_timeout = "25P03";
inline constexpr std::string_view serialization_failure = "40001";
inline constexpr std::string_view deadlock_detected = "40P01";
inline constexpr std::string_view lock_not_available = "55P03";
}  // namespace sqlstate

struct SqlFailure {
  std::string sqlstate;
  std::string message;
};

// SQL that PostgreSQL may accept but that this database does not model. It is bad input to the
// testbed, never an answer to the service.
class UnsupportedSql : public std::runtime_error {
 public:
  UnsupportedSql(const std::string& construct, std::size_t offset)
      : std::runtime_error(construct + " is not supported"), offset_(offset) {}

  // Where the construct starts, in bytes from the start of the statement's text.
  std::size_t offset() const { return offset_; }

 private:
  std::size_t offset_;
};

// One row of a result. Reading a cell as the wrong type throws.
class Row {
 public:
  explicit Row(std::span<const Value> cells) : cells_(cells) {}

  bool is_null(std::size_t column) const { return at(column).index() == 0; }
  bool boolean(std::size_t column) const { return std::get<bool>(at(column)); }
  std::int64_t integer(std::size_t column) const { return std::get<std::int64_t>(at(column)); }
  const std::string& text(std::size_t column) const { return std::get<std::string>(at(column)); }
  Instant instant(std::size_t column) const { return std::get<Instant>(at(column)); }
  Duration duration(std::size_t column) const { return std::get<Duration>(at(column)); }
  const Value& at(std::size_t column) const;

 private:
  std::span<const Value> cells_;
};

struct Result {
  std::size_t column_count = 0;
  std::vector<Value> cells;  // Row after row.
  std::int64_t affected = 0;
  std::optional<SqlFailure> failure;

  // Rows written by INSERT, UPDATE or DELETE, or returned by SELECT.
  std::int64_t row_count() const { return affected; }
  bool empty() const { return affected == 0; }
  bool failed_with(std::string_view state) const { return failure && failure->sqlstate == state; }
  Row row(std::size_t index = 0) const;
  std::vector<Row> rows() const;
};

}  // namespace lastseat::impl
