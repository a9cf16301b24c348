#include "traces/history/timestamp.hpp"

#include <chrono>
#include <cmath>

#include <fmt/format.h>

namespace lastseat::traces {
namespace {

namespace chrono = std::chrono;

class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }
  bool finished() const { return sound_ && rest_.empty(); }

  bool skip(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  int number(int digits, int most) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits) value = value * 10 + digit();
    sound_ = sound_ && digits == 0 && value <= most;
    return value;
  }

  long double digits() {
    long double value = 0;
    while (at_digit()) value = value * 10 + digit();
    return value;
  }

  // Digits beyond the sixth are dropped.
  Time fraction_of_second() {
    Time fraction{};
    if (!skip(".") && !skip(",")) return fraction;
    sound_ = sound_ && at_digit();
    for (Time worth(100'000); at_digit(); worth /= 10) fraction += worth * digit();
    return fraction;
  }

  // Hours, and minutes if there are any.
  Time hours_and_minutes() {
    const chrono::hours hours(number(2, 23));
    return hours + chrono::minutes(skip(":") || at_digit() ? number(2, 59) : 0);
  }

 private:
  int digit() {
    const int value = rest_[0] - '0';
    rest_.remove_prefix(1);
    return value;
  }

  std::string_view rest_;
  bool sound_ = true;
};

std::optional<Timestamp> parse_iso(std::string_view text) {
  DateScanner scan(text);
  const chrono::year year(scan.number(4, 9999));
  scan.skip("-");
  const int month = scan.number(2, 12);
  scan.skip("-");
  const chrono::year_month_day date = year / month / scan.number(2, 31);
  if (!date.ok() || !(scan.skip("T") || scan.skip("t") || scan.skip(" "))) return std::nullopt;
  Timestamp stamp{chrono::sys_days(date).time_since_epoch() + scan.hours_and_minutes()};
  if (scan.skip(":") || scan.at_digit()) {
    stamp.since_epoch += chrono::seconds(scan.number(2, 60));
    stamp.since_epoch += scan.fraction_of_second();
  }
  scan.skip(" ");
  if (scan.skip("+")) {
    stamp.since_epoch -= scan.hours_and_minutes();
  } else if (scan.skip("-")) {
    stamp.since_epoch += scan.hours_and_minutes();
  } else {
    stamp.zoned = scan.skip("Z") || scan.skip("z") || scan.skip("UTC");
  }
  return scan.finished() ? std::optional(stamp) : std::nullopt;
}

// 20260301, alone or with minutes, seconds or milliseconds run on. As an epoch time it would be
// before 1977 or after 2500.
bool is_bare_date(long double count) {
  if (count >= 1e17L) return false;
  const std::string digits = std::to_string(static_cast<std::int64_t>(count));
  const std::size_t size = digits.size();
  if (size != 8 && size != 12 && size != 14 && size != 17) return false;
  if (!digits.starts_with("19") && !digits.starts_with("20")) return false;
  return parse_iso(digits.substr(0, 8) + "T00").has_value();
}

}  // namespace

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  if (const std::optional<Timestamp> stamp = parse_iso(text)) return stamp;
  // Fourteen digits are far more likely a date without its "T" than an epoch time after 2286.
  if (text.size() == 14 && text.find('.') == std::string_view::npos) return std::nullopt;
  DateScanner scan(text);
  if (!scan.at_digit() || text.find(',') != std::string_view::npos) return std::nullopt;
  const long double whole = scan.digits();
  const long double count =
      whole + static_cast<long double>(scan.fraction_of_second().count()) / 1e6L;
  return scan.finished() ? epoch_timestamp(count) : std::nullopt;
}

std::optional<Timestamp> epoch_timestamp(long double count) {
  if (!(count >= 0 && count < 1e20L) || is_bare_date(count)) return std::nullopt;
  const long double micros = count < 1e11L   ? count * 1e6L
                             : count < 1e14L ? count * 1e3L
                             : count < 1e17L ? count
                                             : std::floor(count / 1e3L);
  return Timestamp{Time(std::llround(micros))};
}

std::string iso_timestamp(Time since_epoch) {
  const auto days = chrono::floor<chrono::days>(since_epoch);
  const chrono::year_month_day date{chrono::sys_days(days)};
  const chrono::hh_mm_ss clock(since_epoch - days);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count());
}

}  // namespace lastseat::traces
