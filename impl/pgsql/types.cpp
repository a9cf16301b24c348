#include "impl/pgsql/types.hpp"

#include <array>
#include <charconv>
#include <utility>

#include "impl/pgsql/calendar.hpp"
#include "impl/pgsql/decimal.hpp"
#include "impl/pgsql/json.hpp"
#include "impl/pgsql/ranges.hpp"
#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

bool fits(std::int64_t number, Type type) {
  if (type == Type::smallint) return std::in_range<std::int16_t>(number);
  return type != Type::integer || std::in_range<std::int32_t>(number);
}

Value parse_integer(std::string_view text, Type type) {
  std::string_view digits = trimmed(text);
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error == std::errc{} && end == digits.end() && fits(number, type)) return number;
  if (type == Type::numeric) throw UnsupportedSql("the number " + in_quotes(text), 0);
  if (error == std::errc::result_out_of_range || !fits(number, type)) {
    throw SqlError("22003", "value " + in_quotes(text) + " is out of range for type " +
                                std::string(name_of(type)));
  }
  throw invalid_input(text, type);
}

Value parse_boolean(std::string_view text) {
  const std::string word = lowered(trimmed(text));
  const auto begins = [&](std::string_view whole) { return whole.starts_with(word); };
  if (word.empty() || word == "o") throw invalid_input(text, Type::boolean);
  if (begins("true") || begins("yes") || word == "on" || word == "1") return true;
  if (begins("false") || begins("no") || begins("off") || word == "0") return false;
  throw invalid_input(text, Type::boolean);
}

Value parse_uuid(std::string_view text) {
  std::string_view rest = text;
  if (rest.starts_with('{') && rest.ends_with('}')) rest = rest.substr(1, rest.size() - 2);
  std::string uuid;
  for (int group = 0; group < 8; ++group) {
    if (group > 0 && rest.starts_with('-')) rest.remove_prefix(1);
    const std::string digits = lowered(rest.substr(0, 4));
    if (digits.size() < 4 || digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
      throw invalid_input(text, Type::uuid);
    }
    if (group >= 2 && group <= 5) uuid += '-';
    uuid += digits;
    rest.remove_prefix(4);
  }
  if (!rest.empty()) throw invalid_input(text, Type::uuid);
  return uuid;
}

}  // namespace

SqlError invalid_input(std::string_view text, Type type) {
  return {"22P02",
          "invalid input syntax for type " + std::string(name_of(type)) + ": " + in_quotes(text)};
}

std::string_view significant_part(std::string_view text) {
  if (text.starts_with(character_mark)) return text.substr(0, text.find_last_not_of(' ') + 1);
  if (!text.starts_with(decimal_mark) || text.find('.') == text.npos) return text;
  text = text.substr(0, text.find_last_not_of('0') + 1);
  return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

int compare_marked(std::string_view left, std::string_view right) {
  const std::string_view one = unmarked(significant_part(left));
  const std::string_view other = unmarked(significant_part(right));
  if (left.starts_with(character_mark)) return one.compare(other);
  const auto magnitude = [](std::string_view number) {
    return std::pair(std::min(number.find('.'), number.size()), number);
  };
  const int sign = one.starts_with('-') ? -1 : 1;
  if (one.starts_with('-') != other.starts_with('-')) return sign;
  return one == other ? 0 : magnitude(one) < magnitude(other) ? -sign : sign;
}

UnsupportedSql located(const UnsupportedSql& refusal, std::size_t offset) {
  const std::string message = refusal.what();
  return {message.substr(0, message.rfind(" is not supported")), offset};
}

std::string_view name_of(Type type) {
  static constexpr std::array names = {"unknown",
                                       "boolean",
                                       "smallint",
                                       "integer",
                                       "bigint",
                                       "numeric",
                                       "numeric",
                                       "character",
                                       "text",
                                       "uuid",
                                       "date",
                                       "timestamp without time zone",
                                       "timestamp with time zone",
                                       "interval",
                                       "json",
                                       "jsonb",
                                       "int4range",
                                       "int8range",
                                       "daterange",
                                       "tsrange",
                                       "tstzrange",
                                       "void"};
  return names.at(static_cast<std::size_t>(type));
}

Type type_of(const Value& value) {
  static constexpr std::array types = {Type::unknown, Type::boolean,     Type::bigint,
                                       Type::text,    Type::timestamptz, Type::interval};
  return types.at(value.index());
}

std::string in_quotes(std::string_view name) { return '"' + std::string(name) + '"'; }

Value from_number(std::int64_t number, Type type) {
  if (type == Type::boolean) return number != 0;
  if (type == Type::interval) return Duration(number);
  if (type == Type::date)
    return Instant(std::chrono::floor<std::chrono::days>(checked_instant(number)));
  if (is_time(type)) return checked_instant(number);
  if (!fits(number, type)) throw SqlError("22003", std::string(name_of(type)) + " out of range");
  return number;
}

Value parse_value(std::string_view text, Type type) {
  if (is_number(type)) return parse_integer(text, type);
  if (is_time(type))
    return from_number(number_in(parse_instant(text, type == Type::timestamptz)), type);
  if (type == Type::decimal) return Decimal::parse(text).value();
  if (type == Type::character) return character_mark + std::string(text);
  if (type == Type::json || type == Type::jsonb) return parse_json(text, type);
  if (is_range(type)) return parse_range(text, type);
  if (type == Type::interval) return parse_interval(text);
  if (type == Type::boolean) return parse_boolean(text);
  if (type == Type::uuid) return parse_uuid(text);
  return std::string(text);
}

std::string format_value(const Value& value, Type type) {
  if (is_null(value)) return "";
  if (const auto* text = std::get_if<std::string>(&value)) return std::string(unmarked(*text));
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "t" : "f";
  if (const auto* duration = std::get_if<Duration>(&value)) return format_interval(*duration);
  if (const auto* instant = std::get_if<Instant>(&value)) {
    if (type == Type::date) return format_instant(*instant).substr(0, std::size("yyyy-mm-dd") - 1);
    return format_instant(*instant) + (type == Type::timestamp ? "" : "+00");
  }
  return std::to_string(std::get<std::int64_t>(value));
}

}  // namespace lastseat::impl::pgsql
