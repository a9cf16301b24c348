#include "impl/pgsql/functions.hpp"

#include <algorithm>
#include <bit>

#include "impl/pgsql/decimal.hpp"
#include "impl/pgsql/ranges.hpp"
#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

[[noreturn]] void overflow(Type type) {
  if (type == Type::bigint) throw SqlError("22003", "bigint out of range");
  throw UnsupportedSql("a value this large of type " + std::string(name_of(type)), 0);
}

Value arithmetic(Function function, std::int64_t left, std::int64_t right, Type type) {
  std::int64_t result = 0;
  bool overflowed = false;
  if (function == Function::add) {
    overflowed = __builtin_add_overflow(left, right, &result);
  } else if (function == Function::subtract) {
    overflowed = __builtin_sub_overflow(left, right, &result);
  } else if (function == Function::multiply) {
    overflowed = __builtin_mul_overflow(left, right, &result);
  } else if (right == 0) {
    throw SqlError("22012", "division by zero");
  } else if (right == -1) {
    overflowed = function == Function::divide && __builtin_sub_overflow(0, left, &result);
  } else if (type == Type::interval && left % right != 0) {
    throw UnsupportedSql("dividing an interval into parts of a microsecond", 0);
  } else {
    result = function == Function::divide ? left / right : left % right;
  }
  if (overflowed) overflow(type);
  return from_number(result, type);
}

Value cast_value(const Value& value, Type from, Type to) {
  if (to == Type::text && from == Type::boolean) return is_true(value) ? "true" : "false";
  if (from == Type::character)
    return parse_value(unmarked(significant_part(std::get<std::string>(value))), to);
  if (from == Type::decimal && is_number(to)) return Decimal::of(value).as_integer(to);
  if (is_held_as_text(from) || is_held_as_text(to))
    return parse_value(format_value(value, from), to);
  return from_number(number_in(value), to);
}

// Assignment may only cut off spaces.
std::string fit_text(std::string_view text, std::int64_t length, const std::string& type) {
  const std::string_view kept = first_characters(text, static_cast<std::size_t>(length));
  if (text.find_first_not_of(' ', kept.size()) != std::string::npos) {
    throw SqlError("22001", "value too long for type " + type + "(" + std::to_string(length) + ")");
  }
  return std::string(kept);
}

Value fit(const Value& value, Type type, std::int64_t length, std::int64_t scale) {
  if (type == Type::decimal) return Decimal::of(value).fitted(length, scale).value();
  if (type == Type::character) {
    const std::string kept = fit_text(unmarked(std::get<std::string>(value)), length, "character");
    return character_mark + kept + std::string(length - count_characters(kept), ' ');
  }
  // PostgreSQL rounds a time away from the start of its own count.
  const std::int64_t epoch = number_in(parse_value("2000-01-01", Type::date));
  const Decimal micros = Decimal{number_in(value) - epoch}.rounded(scale - 6);
  return from_number(epoch + number_in(micros.as_integer(Type::bigint)), type);
}

std::size_t at_least_zero(std::int64_t number) {
  return static_cast<std::size_t>(std::max<std::int64_t>(number, 0));
}

void limit_text(std::size_t copies, std::size_t bytes) {
  if (bytes > 0 && copies > max_text_bytes / bytes) {
    throw UnsupportedSql("text longer than 1 MiB", 0);
  }
}

std::string repeated(std::string_view text, std::size_t count) {
  limit_text(count, text.size());
  std::string result;
  while (result.size() < count * text.size()) result += text;
  return result;
}

Value substring(std::string_view text, std::int64_t start, std::int64_t count) {
  if (count < 0) throw SqlError("22011", "negative substring length not allowed");
  const std::string_view head = first_characters(text, at_least_zero(start + count - 1));
  return std::string(head.substr(first_characters(head, at_least_zero(start - 1)).size()));
}

Value left_pad(std::string_view text, std::size_t length, std::string_view fill) {
  const std::string_view kept = first_characters(text, length);
  const std::size_t missing = length - count_characters(kept);
  return std::string(first_characters(repeated(fill, missing), missing)) + std::string(kept);
}

// Bob Jenkins's lookup3, seeded as PostgreSQL's hashtext() is on a little-endian machine.
std::int64_t hash_text(std::string_view text) {
  const auto seed = static_cast<std::uint32_t>(0x9e3779b9 + text.size() + 3923095);
  std::uint32_t state[3] = {seed, seed, seed};
  for (;; text.remove_prefix(12)) {
    const bool last = text.size() < 12;
    for (std::size_t at = 0; at < std::min<std::size_t>(text.size(), 12); ++at) {
      const std::size_t shift = (at % 4 + (last && at >= 8 ? 1 : 0)) * 8;
      state[at / 4] += std::uint32_t{static_cast<unsigned char>(text[at])} << shift;
    }
    if (last) break;
    for (int word = 0; const int turn : {4, 6, 8, 16, 19, 4}) {
      std::uint32_t& before = state[(word + 2) % 3];
      state[word] = (state[word] - before) ^ std::rotl(before, turn);
      word = (word + 1) % 3;
      before += state[word];
    }
  }
  for (int word = 2; const int turn : {14, 11, 25, 16, 4, 14, 24}) {
    const std::uint32_t before = state[(word + 2) % 3];
    state[word] = (state[word] ^ before) - std::rotl(before, turn);
    word = (word + 1) % 3;
  }
  return static_cast<std::int32_t>(state[2]);
}

Value extreme(std::span<const Value> values, Function wanted) {
  const Value* best = values.data();
  for (const Value& value : values) {
    if (is_null(*best) || (!is_null(value) && satisfies(wanted, compare(value, *best)))) {
      best = &value;
    }
  }
  return *best;
}

Value concatenate(std::span<const Value> values) {
  std::string result;
  for (const Value& value : values) {
    if (!is_null(value)) result += std::get<std::string>(value);
    limit_text(1, result.size());
  }
  return result;
}

Value whole_seconds(std::int64_t micros, Type type) {
  const std::int64_t half = micros % 1'000'000 / 500'000;
  return from_number(micros / 1'000'000 + half, type);
}

Value row_limit(const Value& count, bool is_offset) {
  if (number_in(count) >= 0) return count;
  if (is_offset) throw SqlError("2201X", "OFFSET must not be negative");
  throw SqlError("2201W", "LIMIT must not be negative");
}

}  // namespace

Value apply(Function function, std::span<const Value> arguments, Type result, Type first_argument) {
  if (is_strict(function) && std::ranges::any_of(arguments, is_null)) return {};
  const Value& first = arguments[0];
  if (is_comparison(function)) return satisfies(function, compare(first, arguments[1]));
  const auto number = [&](std::size_t index) { return number_in(arguments[index]); };
  const auto text = [&](std::size_t index) -> const std::string& {
    return std::get<std::string>(arguments[index]);
  };
  switch (function) {
    case Function::logical_not: return !is_true(first);
    case Function::add:
    case Function::subtract:
    case Function::multiply:
    case Function::divide:
    case Function::modulo:
      if (result != Type::decimal) return arithmetic(function, number(0), number(1), result);
      return calculate(function, Decimal::of(first), Decimal::of(arguments[1])).value();
    case Function::absolute:
      return number(0) < 0 ? arithmetic(Function::subtract, 0, number(0), result) : first;
    case Function::append:
    case Function::concat: return concatenate(arguments);
    case Function::like: return matches_like(text(0), text(1));
    case Function::lower: return lowered(text(0));
    case Function::upper: return raised(text(0));
    case Function::length: return static_cast<std::int64_t>(count_characters(text(0)));
    case Function::left: {
      const auto all = static_cast<std::int64_t>(count_characters(text(0)));
      return substring(text(0), 1, number(1) < 0 ? std::max(all + number(1), {}) : number(1));
    }
    case Function::substring:
      return substring(text(0), number(1), arguments.size() > 2 ? number(2) : 1LL << 40);
    case Function::repeat: return repeated(text(0), at_least_zero(number(1)));
    case Function::left_pad:
      return left_pad(text(0), at_least_zero(number(1)), arguments.size() > 2 ? text(2) : " ");
    case Function::hash_text: return hash_text(text(0));
    case Function::cast: return cast_value(first, first_argument, result);
    case Function::fit_varchar: return fit_text(text(0), number(1), "character varying");
    case Function::fit: return fit(first, result, number(1), number(2));
    case Function::round: return Decimal::of(first).rounded(number(1)).value();
    case Function::make_range: return apply_to_range(function, arguments, result);
    case Function::overlaps:
    case Function::includes:
    case Function::lower_bound:
    case Function::upper_bound: return apply_to_range(function, arguments, first_argument);
    case Function::whole_seconds: return whole_seconds(number(0), result);
    case Function::row_limit: return row_limit(first, is_true(arguments[1]));
    case Function::is_null: return is_null(first);
    case Function::not_distinct: return compare(first, arguments[1]) == 0;
    case Function::null_if: return compare(first, arguments[1]) == 0 ? Value() : first;
    case Function::least: return extreme(arguments, Function::less);
    case Function::greatest: return extreme(arguments, Function::greater);
    default: throw std::logic_error("the function depends on more than its arguments");
  }
}

}  // namespace lastseat::impl::pgsql
