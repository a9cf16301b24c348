#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "impl/ports/sql.hpp"

namespace lastseat::impl::pgsql {

// `unknown` is a quoted literal or NULL that has yet to meet a type. PostgreSQL's numeric is two
// types here: `numeric` for sums of bigint, held as integers, and `decimal` for the rest.
// `nothing` is PostgreSQL's void, and holds empty text.
enum class Type : std::uint8_t {
  unknown,
  boolean,
  smallint,
  integer,
  bigint,
  numeric,
  decimal,
  character,
  text,
  uuid,
  date,
  timestamp,
  timestamptz,
  interval,
  json,
  jsonb,
  int4range,
  int8range,
  daterange,
  tsrange,
  tstzrange,
  nothing,
};

// An error that PostgreSQL raises too, with its SQLSTATE and its words.
class SqlError : public std::runtime_error {
 public:
  SqlError(const char* sqlstate, const std::string& message)
      : std::runtime_error(message), sqlstate_(sqlstate) {}

  SqlFailure failure() const { return {sqlstate_, what()}; }

 private:
  const char* sqlstate_;
};

SqlError invalid_input(std::string_view text, Type type);

inline SqlError too_many_rows() {
  return {"21000", "more than one row returned by a subquery used as an expression"};
}

inline SqlError transaction_aborted() {
  return {"25P02",
          "current transaction is aborted, commands ignored until end of transaction block"};
}

// The same refusal, at a place that whoever threw it did not know.
UnsupportedSql located(const UnsupportedSql& refusal, std::size_t offset);

constexpr bool is_number(Type type) { return type >= Type::smallint && type <= Type::numeric; }
constexpr bool is_time(Type type) { return type >= Type::date && type <= Type::timestamptz; }
constexpr bool is_range(Type type) { return type >= Type::int4range && type <= Type::tstzrange; }
// PostgreSQL can sort ranges and jsonb too, but not as their texts sort.
constexpr bool is_sortable(Type type) { return type < Type::json; }
constexpr bool is_held_as_text(Type type) {
  return (type >= Type::decimal && type <= Type::uuid) || type >= Type::json;
}
std::string_view name_of(Type type);
Type type_of(const Value& value);
std::string in_quotes(std::string_view name);

inline bool is_null(const Value& value) { return value.index() == 0; }
inline bool is_true(const Value& value) { return value.index() == 1 && std::get<bool>(value); }

// Any value but text and NULL as one integer; times count microseconds.
inline std::int64_t number_in(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return *integer;
  if (const auto* instant = std::get_if<Instant>(&value))
    return instant->time_since_epoch().count();
  if (const auto* duration = std::get_if<Duration>(&value)) return duration->count();
  return std::get<bool>(value) ? 1 : 0;
}

// The inverse of number_in. Throws if the number is out of the type's range.
Value from_number(std::int64_t number, Type type);

// 1.0 equals 1.00, and a char(n) ignores its padding. Such a value is held as the text that it
// prints, after a byte that no UTF-8 text has, which says how it compares.
inline constexpr char decimal_mark = '\xff';
inline constexpr char character_mark = '\xfe';
inline bool is_marked(std::string_view text) {
  return text.starts_with(decimal_mark) || text.starts_with(character_mark);
}
inline std::string_view unmarked(std::string_view text) {
  return text.substr(is_marked(text) ? 1 : 0);
}
// The same for any two texts that compare equal.
std::string_view significant_part(std::string_view text);
int compare_marked(std::string_view left, std::string_view right);

inline int compare_texts(std::string_view left, std::string_view right) {
  return is_marked(left) ? compare_marked(left, right) : left.compare(right);
}

// Orders two values of one type as an index does: text by bytes, and NULL last.
inline int compare(const Value& left, const Value& right) {
  if (is_null(left) || is_null(right)) return int{is_null(left)} - int{is_null(right)};
  if (const auto* text = std::get_if<std::string>(&left)) {
    return compare_texts(*text, std::get<std::string>(right));
  }
  const std::int64_t first = number_in(left);
  const std::int64_t second = number_in(right);
  return int{first > second} - int{first < second};
}

inline bool equals(const Value& left, const Value& right) { return compare(left, right) == 0; }

// The same, as ORDER BY does.
inline int compare(const Value& left, const Value& right, bool descending, bool nulls_first) {
  const bool reversed = is_null(left) || is_null(right) ? nulls_first : descending;
  return reversed ? compare(right, left) : compare(left, right);
}

// PostgreSQL's input and output functions, for a server whose time zone is UTC.
Value parse_value(std::string_view text, Type type);
std::string format_value(const Value& value, Type type);

}  // namespace lastseat::impl::pgsql
