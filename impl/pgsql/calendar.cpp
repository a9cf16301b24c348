#include "impl/pgsql/calendar.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/core.h>

#include "impl/pgsql/text.hpp"
#include "impl/pgsql/types.hpp"

namespace lastseat::impl::pgsql {
namespace {

namespace chrono = std::chrono;
constexpr std::int64_t micros_per_second = 1'000'000;
constexpr std::int64_t micros_per_minute = 60 * micros_per_second;
constexpr std::int64_t micros_per_hour = 60 * micros_per_minute;
constexpr std::int64_t micros_per_day = 24 * micros_per_hour;

class TimeReader {
 public:
  TimeReader(std::string_view text, std::string_view kind)
      : original_(text), kind_(kind), text_(lowered(trimmed(text))), rest_(text_) {}

  bool done() const { return rest_.empty(); }
  bool at_digit() const { return !done() && rest_[0] >= '0' && rest_[0] <= '9'; }
  bool at_clock() const {
    return rest_.substr(std::min(rest_.find_first_not_of("0123456789"), rest_.size()))
        .starts_with(':');
  }

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  void skip_spaces() { rest_ = trimmed(rest_); }

  void require(bool condition) const {
    if (!condition) throw UnsupportedSql(fmt::format("the {} '{}'", kind_, original_), 0);
  }

  std::int64_t number(int least_digits, int most_digits) {
    std::int64_t value = 0;
    int count = 0;
    for (; at_digit() && count < most_digits; ++count, rest_.remove_prefix(1)) {
      value = value * 10 + (rest_[0] - '0');
    }
    require(count >= least_digits);
    return value;
  }

  // In millionths.
  std::int64_t fraction() {
    if (!take(".")) return 0;
    const std::size_t before = rest_.size();
    std::int64_t value = number(1, 6);
    for (std::size_t digits = before - rest_.size(); digits < 6; ++digits) value *= 10;
    require(!at_digit());
    return value;
  }

  std::int64_t clock() {
    const std::int64_t hours = number(1, 6);
    require(take(":"));
    const std::int64_t minutes = number(2, 2);
    const std::int64_t rest = take(":") ? seconds() : 0;
    require(minutes < 60 && rest < micros_per_minute);
    return hours * micros_per_hour + minutes * micros_per_minute + rest;
  }

  std::string_view word() {
    const std::string_view found =
        rest_.substr(0, rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    rest_.remove_prefix(found.size());
    return found;
  }

 private:
  std::int64_t seconds() {
    const std::int64_t whole = number(2, 2);
    return whole * micros_per_second + fraction();
  }

  std::string_view original_;
  std::string_view kind_;
  std::string text_;
  std::string_view rest_;
};

std::int64_t read_zone(TimeReader& reader) {
  reader.skip_spaces();
  if (reader.done() || reader.take("z") || reader.take("utc")) return 0;
  const bool west = reader.take("-");
  reader.require(west || reader.take("+"));
  const std::int64_t hours = reader.number(2, 2);
  const std::int64_t minutes = reader.take(":") || reader.at_digit() ? reader.number(2, 2) : 0;
  reader.require(hours < 16 && minutes < 60);
  return (hours * micros_per_hour + minutes * micros_per_minute) * (west ? -1 : 1);
}

std::int64_t unit_length(std::string_view word) {
  static constexpr std::array<std::pair<std::string_view, std::int64_t>, 7> units = {{
      {" us usec usecs microsecond microseconds ", 1},
      {" ms msec msecs millisecond milliseconds ", 1000},
      {" s sec secs second seconds ", micros_per_second},
      {" m min mins minute minutes ", micros_per_minute},
      {" h hr hrs hour hours ", micros_per_hour},
      {" d day days ", micros_per_day},
      {" w week weeks ", 7 * micros_per_day},
  }};
  const std::string spaced = fmt::format(" {} ", word);
  for (const auto& [names, length] : units) {
    if (names.find(spaced) != std::string_view::npos) return length;
  }
  return 0;
}

// Reads one "10 minutes" or "01:30:00". Units must shrink from each to the next, from `above`.
std::int64_t read_interval_part(TimeReader& reader, std::int64_t& above) {
  if (reader.at_clock()) {
    reader.require(above > micros_per_hour);
    above = 0;
    return reader.clock();
  }
  const std::int64_t whole = reader.number(1, 17);
  const std::int64_t fraction = reader.fraction();
  reader.skip_spaces();
  const std::int64_t unit = reader.done() ? micros_per_second : unit_length(reader.word());
  reader.require(unit > 0 && unit < above && whole < (std::int64_t{1} << 59) / unit &&
                 fraction * unit % micros_per_second == 0);
  // A fraction of a second already names the smaller units.
  above = unit == micros_per_second && fraction != 0 ? 0 : unit;
  return whole * unit + fraction * unit / micros_per_second;
}

std::string format_clock(std::int64_t micros) {
  std::string text = fmt::format("{:02}:{:02}:{:02}.{:06}", micros / micros_per_hour,
                                 micros / micros_per_minute % 60, micros / micros_per_second % 60,
                                 micros % micros_per_second);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace

Instant checked_instant(std::int64_t microseconds) {
  constexpr Instant first = chrono::sys_days(chrono::year(1) / 1 / 1);
  constexpr Instant end = chrono::sys_days(chrono::year(10000) / 1 / 1);
  const Instant instant{Duration(microseconds)};
  if (instant < first || instant >= end) {
    throw UnsupportedSql("a time outside the years 1 to 9999", 0);
  }
  return instant;
}

Instant parse_instant(std::string_view text, bool with_zone) {
  TimeReader reader(text, "timestamp");
  if (reader.take("epoch")) {
    reader.require(reader.done());
    return {};
  }
  const chrono::year year(static_cast<int>(reader.number(4, 4)));
  reader.require(reader.take("-"));
  const chrono::month month(static_cast<unsigned>(reader.number(1, 2)));
  reader.require(reader.take("-"));
  const auto date = year / month / chrono::day(static_cast<unsigned>(reader.number(1, 2)));
  std::int64_t time = 0;
  if (!reader.done()) {
    reader.require(reader.take(" ") || reader.take("t"));
    time = reader.clock();
  }
  const std::int64_t zone = read_zone(reader);
  reader.require(reader.done() && date.ok() && year > chrono::year(0) && time < micros_per_day);
  const Instant midnight = chrono::sys_days(date);
  return checked_instant(midnight.time_since_epoch().count() + time - (with_zone ? zone : 0));
}

std::string format_instant(Instant instant) {
  const auto midnight = chrono::floor<chrono::days>(instant);
  const chrono::year_month_day date(midnight);
  return fmt::format("{:04}-{:02}-{:02} {}", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, format_clock((instant - midnight).count()));
}

Duration parse_interval(std::string_view text) {
  TimeReader reader(text, "interval");
  std::int64_t total = 0;
  std::int64_t above = 8 * micros_per_day;
  do {
    const bool negative = reader.take("-");
    if (!negative) reader.take("+");
    total += read_interval_part(reader, above) * (negative ? -1 : 1);
    reader.require(reader.done() || reader.take(" "));
    reader.skip_spaces();
  } while (!reader.done());
  return Duration(total);
}

std::string format_interval(Duration interval) {
  const std::int64_t days = interval.count() / micros_per_day;
  const std::int64_t rest = interval.count() % micros_per_day;
  std::string clock = (rest < 0 ? "-" : "") + format_clock(std::abs(rest));
  if (days == 0) return clock;
  return fmt::format("{} day{}{}", days, days == 1 ? "" : "s", rest == 0 ? "" : " " + clock);
}

}  // namespace lastseat::impl::pgsql
