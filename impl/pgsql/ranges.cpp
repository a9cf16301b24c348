#include "impl/pgsql/ranges.hpp"

#include <array>
#include <limits>
#include <utility>

#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

// A NULL bound is no bound.
struct Extent {
  Value lower;
  Value upper;
  bool has_lower = false;  // The bound itself is in the range.
  bool has_upper = false;
  bool empty = false;

  // Points on one line, where an open end lies just beside its bound.
  std::pair<std::int64_t, int> first() const {
    return {is_null(lower) ? std::numeric_limits<std::int64_t>::min() : number_in(lower),
            has_lower ? 0 : 1};
  }
  std::pair<std::int64_t, int> last() const {
    return {is_null(upper) ? std::numeric_limits<std::int64_t>::max() : number_in(upper),
            has_upper ? 0 : -1};
  }
};

Extent read_extent(std::string_view text, Type type) {
  const std::string_view whole = trimmed(text);
  if (lowered(whole) == "empty") return {.empty = true};
  const std::size_t comma = whole.find(',');
  if (comma == whole.npos || whole.rfind(',') != comma || whole.find_first_of("[(") != 0 ||
      whole.find_first_of("])") != whole.size() - 1)
    throw SqlError("22P02", "malformed range literal: " + in_quotes(text));
  const auto bound = [&](std::size_t from, std::size_t to) {
    std::string part(whole.substr(from, to - from));
    std::erase(part, '"');
    return from == to ? Value() : parse_value(part, element_of(type));
  };
  return {bound(1, comma), bound(comma + 1, whole.size() - 1), whole.starts_with('['),
          whole.ends_with(']')};
}

std::string text_of_extent(Extent range, Type type) {
  const Type element = element_of(type);
  if (range.first().first > range.last().first)
    throw SqlError("22000", "range lower bound must be less than or equal to range upper bound");
  if (range.empty || range.first() > range.last()) return "empty";
  // A range of integers or dates always has its lower bound, and never its upper one.
  if (element <= Type::date) {
    const std::int64_t step = element == Type::date ? Duration(std::chrono::days(1)).count() : 1;
    const auto advance = [&](Value& bound) {
      bound = apply(Function::add, std::array{bound, Value(step)}, element, element);
    };
    if (!std::exchange(range.has_lower, true)) advance(range.lower);
    if (std::exchange(range.has_upper, false)) advance(range.upper);
    if (range.first() > range.last()) return "empty";
  }
  const auto bound = [&](const Value& value) {
    const std::string text = format_value(value, element);
    return text.find(' ') == std::string::npos ? text : in_quotes(text);
  };
  return (range.has_lower && !is_null(range.lower) ? "[" : "(") + bound(range.lower) + "," +
         bound(range.upper) + (range.has_upper && !is_null(range.upper) ? "]" : ")");
}

Value make_range(std::span<const Value> arguments, Type type) {
  if (is_null(arguments[2]))
    throw SqlError("22000", "range constructor flags argument must not be null");
  const auto& ends = std::get<std::string>(arguments[2]);
  if (ends != "[)" && ends != "[]" && ends != "(]" && ends != "()")
    throw SqlError("42601", "invalid range bound flags");
  return text_of_extent({arguments[0], arguments[1], ends[0] == '[', ends[1] == ']'}, type);
}

Extent extent_of(const Value& value, Type type) {
  Extent range = read_extent(std::get<std::string>(value), type);
  range.has_lower |= is_null(range.lower);
  range.has_upper |= is_null(range.upper);
  return range;
}

}  // namespace

Type element_of(Type range) {
  static constexpr std::array elements = {Type::integer, Type::bigint, Type::date, Type::timestamp,
                                          Type::timestamptz};
  return elements.at(static_cast<std::size_t>(range) - static_cast<std::size_t>(Type::int4range));
}

std::string parse_range(std::string_view text, Type type) {
  return text_of_extent(read_extent(text, type), type);
}

Value apply_to_range(Function function, std::span<const Value> arguments, Type type) {
  if (function == Function::make_range) return make_range(arguments, type);
  const Extent range = extent_of(arguments[0], type);
  if (function == Function::lower_bound) return range.lower;
  if (function == Function::upper_bound) return range.upper;
  const Extent other = std::holds_alternative<std::string>(arguments[1])
                           ? extent_of(arguments[1], type)
                           : Extent{arguments[1], arguments[1], true, true};
  if (range.empty || other.empty) return other.empty && function == Function::includes;
  if (function == Function::includes)
    return range.first() <= other.first() && other.last() <= range.last();
  return range.first() <= other.last() && other.first() <= range.last();
}

}  // namespace lastseat::impl::pgsql
