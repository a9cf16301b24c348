#include "impl/pgsql/decimal.hpp"

#include <algorithm>

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

using Digits = Decimal::Digits;

constexpr std::int64_t most_digits = 38;

void require_room(bool fits) {
  if (!fits) throw UnsupportedSql("a numeric of more than 38 digits", 0);
}

Digits product(Digits left, Digits right) {
  Digits result = 0;
  require_room(!__builtin_mul_overflow(left, right, &result));
  return result;
}

Digits shifted(Digits digits, std::int64_t places) {
  for (; places > 0 && digits != 0; --places) digits = product(digits, 10);
  return digits;
}

Digits magnitude_of(Digits digits) { return digits < 0 ? product(digits, -1) : digits; }

Digits rounded_quotient(Digits dividend, Digits divisor) {
  const Digits rest = magnitude_of(dividend % divisor);
  const int sign = (dividend < 0) == (divisor < 0) ? 1 : -1;
  return dividend / divisor + (rest >= magnitude_of(divisor) - rest ? sign : 0);
}

// PostgreSQL counts in base 10,000. This is the place of the first such digit, and that digit.
std::pair<std::int64_t, Digits> leading_digit(Decimal number) {
  if (number.digits == 0) return {0, 0};
  const std::int64_t groups = (number.scale + 3) / 4;
  Digits digit = shifted(magnitude_of(number.digits), 4 * groups - number.scale);
  std::int64_t place = -groups;
  for (; digit >= 10'000; digit /= 10'000) ++place;
  return {place, digit};
}

// A quotient has at least 16 significant digits, by an estimate of its size.
Decimal quotient(Decimal left, Decimal right) {
  const auto [left_place, left_digit] = leading_digit(left);
  const auto [right_place, right_digit] = leading_digit(right);
  const std::int64_t place = left_place - right_place - (left_digit <= right_digit ? 1 : 0);
  const std::int64_t scale = std::max({16 - 4 * place, left.scale, right.scale});
  return {rounded_quotient(shifted(left.digits, scale - left.scale + right.scale), right.digits),
          scale};
}

}  // namespace

Decimal Decimal::parse(std::string_view text) {
  const std::string whole = lowered(trimmed(text));
  if (whole == "nan" || whole.ends_with("inf") || whole.ends_with("infinity"))
    throw UnsupportedSql("the number " + in_quotes(text), 0);
  const std::size_t end = std::min(whole.find('e'), whole.size());
  const std::size_t start = whole.starts_with('-') || whole.starts_with('+') ? 1 : 0;
  std::string figures = whole.substr(start, end - start);
  const std::size_t point = figures.find('.');
  if (point != std::string::npos) figures.erase(point, 1);
  std::int32_t exponent = 0;
  if (figures.empty() || figures.find_first_not_of("0123456789") != std::string::npos ||
      (end < whole.size() && !absl::SimpleAtoi(whole.substr(end + 1), &exponent)))
    throw invalid_input(text, Type::decimal);
  Decimal number{.scale =
                     static_cast<std::int64_t>(figures.size() - std::min(point, figures.size())) -
                     exponent};
  require_room(std::abs(number.scale) <= most_digits);
  for (const char figure : figures)
    require_room(!__builtin_add_overflow(product(number.digits, 10), figure - '0', &number.digits));
  if (whole.starts_with('-')) number.digits = -number.digits;
  return number.scale >= 0 ? number : Decimal{shifted(number.digits, -number.scale)};
}

Decimal Decimal::of(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text ? parse(unmarked(*text)) : Decimal{number_in(value)};
}

Value Decimal::value() const {
  require_room(scale <= most_digits);
  std::string text = fmt::format("{:0{}}", magnitude_of(digits), scale + 1);
  if (scale > 0) text.insert(text.size() - static_cast<std::size_t>(scale), ".");
  return decimal_mark + std::string(digits < 0 ? "-" : "") + text;
}

Decimal Decimal::rounded(std::int64_t places) const {
  require_room(std::abs(places) <= most_digits);
  if (places >= scale) return {shifted(digits, places - scale), places};
  const Digits kept = rounded_quotient(digits, shifted(1, scale - places));
  return places >= 0 ? Decimal{kept, places} : Decimal{shifted(kept, -places)};
}

Decimal Decimal::fitted(std::int64_t precision, std::int64_t places) const {
  const Decimal result = rounded(places);
  if (precision <= most_digits && magnitude_of(result.digits) >= shifted(1, precision))
    throw SqlError("22003", "numeric field overflow");
  return result;
}

Value Decimal::as_integer(Type type) const {
  const Digits whole = rounded(0).digits;
  if (static_cast<std::int64_t>(whole) != whole)
    throw SqlError("22003", std::string(name_of(type)) + " out of range");
  return from_number(static_cast<std::int64_t>(whole), type);
}

Decimal calculate(Function arithmetic, Decimal left, Decimal right) {
  if (arithmetic == Function::multiply)
    return {product(left.digits, right.digits), left.scale + right.scale};
  if (arithmetic >= Function::divide && right.digits == 0)
    throw SqlError("22012", "division by zero");
  if (arithmetic == Function::divide) return quotient(left, right);
  Decimal result = left.rounded(std::max(left.scale, right.scale));
  const Digits other = right.rounded(result.scale).digits;
  if (arithmetic == Function::modulo) return {result.digits % other, result.scale};
  require_room(!__builtin_add_overflow(result.digits, arithmetic == Function::add ? other : -other,
                                       &result.digits));
  return result;
}

}  // namespace lastseat::impl::pgsql
