#include "traces/history/timestamp.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <absl/time/time.h>

namespace lastseat::traces {
namespace {

// Abseil parses one format at a time, so the text is first brought to YYYYMMDDThhmmss.
std::optional<Timestamp> parse_iso(std::string text) {
  for (const auto& [at, mark] : {std::pair{4U, '-'}, {6U, '-'}, {11U, ':'}, {13U, ':'}}) {
    if (at < text.size() && text[at] == mark) text.erase(at, 1);
  }
  std::ranges::replace(text, ',', '.');
  if (text.ends_with("UTC")) text.replace(text.size() - 3, 3, "Z");
  const std::size_t end = std::min(text.find_first_not_of("0123456789", 9), text.size());
  const bool no_seconds = (end == 11 || end == 13) && text[end] != '.';
  if (text.find_first_of("Tt ") != 8 || (end != 15 && !no_seconds)) return std::nullopt;
  text.insert(end, 15 - end, '0')[8] = 'T';
  const bool zoned = text.find_first_of("+-Zz", 15) != std::string::npos;
  absl::Time time;
  if (!absl::ParseTime(zoned ? "%E4Y%m%dT%H%M%E*S %Ez" : "%E4Y%m%dT%H%M%E*S", text, &time, nullptr))
    return std::nullopt;
  return Timestamp{Time(absl::ToUnixMicros(time)), zoned};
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
  if (const std::optional<Timestamp> stamp = parse_iso(std::string(text))) return stamp;
  // Fourteen digits are far more likely a date without its "T" than an epoch time after 2286.
  if (text.size() == 14 && text.find('.') == std::string_view::npos) return std::nullopt;
  long double count = 0;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), count, std::chars_format::fixed);
  const bool whole_text = error == std::errc() && end == text.end();
  return whole_text ? epoch_timestamp(count) : std::nullopt;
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
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E6SZ", absl::FromUnixMicros(since_epoch.count()),
                          absl::UTCTimeZone());
}

}  // namespace lastseat::traces
