#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "impl/pgsql/types.hpp"

namespace lastseat::impl::pgsql {

enum class Function : std::uint8_t {
  equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  // Functions of their arguments alone, which give NULL for any NULL.
  logical_not,
  add,
  subtract,
  multiply,
  divide,
  modulo,
  absolute,
  append,
  like,
  lower,
  upper,
  length,
  left,
  substring,
  repeat,
  left_pad,
  hash_text,
  cast,
  fit_varchar,
  whole_seconds,
  row_limit,
  fit,  // To a length or precision, and a scale.
  round,
  overlaps,
  includes,
  lower_bound,
  upper_bound,
  // Functions of their arguments alone, which look at NULLs.
  is_null,
  not_distinct,
  null_if,
  least,
  greatest,
  concat,
  make_range,
  // What only the database knows, but which stays the same throughout a statement.
  transaction_time,
  statement_time,
  // What may differ at each call.
  clock_time,
  next_value,
  random_uuid,
  set_config,
  try_advisory_lock,
  advisory_unlock,
  // What may wait.
  advisory_lock,
  sleep,
  count,
  sum,
  min,
  max,
  string_agg,
  row_number,
  rank,
  dense_rank,
};

constexpr bool is_comparison(Function function) { return function <= Function::greater_or_equal; }
constexpr bool is_strict(Function function) { return function < Function::is_null; }
constexpr bool is_pure(Function function) { return function < Function::transaction_time; }
constexpr bool may_wait(Function function) {
  return function == Function::advisory_lock || function == Function::sleep;
}
constexpr bool is_volatile(Function function) {
  return function >= Function::clock_time && function <= Function::sleep;
}

// The first argument of the advisory lock functions; the key follows. Unlocking with no key
// unlocks all.
namespace advisory {
inline constexpr std::int64_t shared = 1;
inline constexpr std::int64_t for_session = 2;
}  // namespace advisory

// Whether an ordering, as compare() gives it, satisfies a comparison.
constexpr bool satisfies(Function comparison, int order) {
  switch (comparison) {
    case Function::equal: return order == 0;
    case Function::not_equal: return order != 0;
    case Function::less: return order < 0;
    case Function::less_or_equal: return order <= 0;
    case Function::greater: return order > 0;
    default: return order >= 0;
  }
}

// Computes a pure function. A cast also needs the type that it starts from.
Value apply(Function function, std::span<const Value> arguments, Type result, Type first_argument);

}  // namespace lastseat::impl::pgsql
