#include "impl/wire/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

namespace lastseat::impl::live {

namespace chrono = std::chrono;
using namespace std::chrono_literals;

namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::array<std::pair<std::string_view, Duration>, 4> span_units = {
    {{"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};

// In the shape, 9 stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char letter, char wanted) {
    return wanted == '9' ? letter >= '0' && letter <= '9' : letter == wanted;
  });
}

int number_at(std::string_view text, std::size_t start, std::size_t size = 2) {
  return static_cast<int>(parse_digits(text.substr(start, size)).value());
}

std::optional<Duration> parse_utc_offset(std::string_view text) {
  if (text == "Z") return Duration{};
  if (!has_shape(text, "+99:99") && !has_shape(text, "-99:99")) return std::nullopt;
  const Duration offset = number_at(text, 1) * 1h + number_at(text, 4) * 1min;
  return text[0] == '-' ? -offset : offset;
}

}  // namespace

std::optional<std::int64_t> parse_digits(std::string_view text) {
  std::int64_t value = 0;
  if (text.find_first_not_of(decimal_digits) != std::string_view::npos ||
      std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) {
    return std::nullopt;
  }
  return value;
}

std::optional<Duration> parse_span(std::string_view text) {
  for (const auto& [name, unit] : span_units) {
    if (!text.ends_with(name)) continue;
    const auto count = parse_digits(text.substr(0, text.size() - name.size()));
    if (count && *count <= Duration::max() / unit) return *count * unit;
  }
  return std::nullopt;
}

std::string format_span(Duration span) {
  const auto& [name, unit] =
      *std::find_if(span_units.begin(), span_units.end() - 1,
                    [&](const auto& each) { return span % each.second == 0s; });
  return std::to_string(span / unit) + std::string(name);
}

std::optional<Instant> parse_instant(std::string_view text) {
  constexpr std::string_view shape = "9999-99-99T99:99:99";
  if (!has_shape(text.substr(0, shape.size()), shape)) return std::nullopt;
  const auto date = chrono::year(number_at(text, 0, 4)) / number_at(text, 5) / number_at(text, 8);
  const int hour = number_at(text, 11);
  const int minute = number_at(text, 14);
  const int second = number_at(text, 17);
  if (!date.ok() || hour > 23 || minute > 59 || second > 60) return std::nullopt;
  Instant instant = chrono::sys_days(date) + hour * 1h + minute * 1min + second * 1s;

  text.remove_prefix(shape.size());
  if (text.starts_with('.')) {
    const std::size_t end = std::min(text.find_first_not_of(decimal_digits, 1), text.size());
    std::string microseconds(text.substr(1, end - 1));
    microseconds.resize(6, '0');
    instant += Duration(number_at(microseconds, 0, 6));
    text.remove_prefix(end);
  }
  const std::optional<Duration> offset = parse_utc_offset(text);
  if (!offset) return std::nullopt;
  return instant - *offset;
}

std::string format_instant(Instant instant) {
  const auto day = chrono::floor<chrono::days>(instant);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss time(instant - day);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     time.hours().count(), time.minutes().count(), time.seconds().count(),
                     time.subseconds().count());
}

bool is_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return true;
  // The JSON parser is our validator.
  boost::system::error_code error;
  boost::json::parse(boost::json::serialize(boost::json::string_view(text)), error);
  return !error;
}

bool is_name(std::string_view text) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7f; };
  return !text.empty() && text.size() <= 255 && std::ranges::none_of(text, is_control) &&
         is_utf8(text);
}

}  // namespace lastseat::impl::live
