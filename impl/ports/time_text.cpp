#include "impl/ports/time_text.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <absl/strings/ascii.h>
#include <absl/time/time.h>

namespace lastseat::impl {
namespace {

using namespace std::chrono_literals;

struct TimeUnit {
  std::string_view symbol;
  std::string_view word;
  Duration size;
};

constexpr std::array<TimeUnit, 5> time_units = {{{"h", "hours", 1h},
                                                 {"m", "minutes", 1min},
                                                 {"s", "seconds", 1s},
                                                 {"ms", "milliseconds", 1ms},
                                                 {"us", "microseconds", 1us}}};

// Removes and returns the start of `text` that is made of `letters`. Spaces after it go too.
std::string take_run(std::string_view& text, std::string_view letters) {
  const std::string run(text.substr(0, text.find_first_not_of(letters)));
  text.remove_prefix(std::min(text.find_first_not_of(" \t", run.size()), text.size()));
  return run;
}

std::string unit_advice(const std::string& number, const std::string& name) {
  std::string advice = "needs a unit: us, ms, s, m or h";
  if (name.empty()) return advice;
  const std::string lower = absl::AsciiStrToLower(name);
  const auto* meant = std::ranges::find_if(time_units, [&](const TimeUnit& unit) {
    return unit.symbol == lower || unit.word.starts_with(lower);
  });
  return advice + ", not \"" + name.substr(0, 20) + '"' +
         (meant == time_units.end() ? ""
                                    : "; write \"" + number + std::string(meant->symbol) + '"');
}

}  // namespace

// Abseil gets one term at a time, since it allows no spaces and does not say what it refused.
Duration parse_span(std::string_view text) {
  take_run(text, "");
  absl::Duration total;
  do {
    const std::string number = take_run(text, "0123456789.");
    std::string unit = take_run(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (unit == "min") unit = "m";
    if (number.empty() || number == "." || std::ranges::count(number, '.') > 1)
      throw std::invalid_argument(
          R"(is not a duration; write one like "250ms", "30s", "10m" or "1h30m")");
    if (std::ranges::count(time_units, unit, &TimeUnit::symbol) == 0)
      throw std::invalid_argument(unit_advice(number, unit));
    absl::Duration term;
    if (!absl::ParseDuration(number + unit, &term) || total + term > absl::Hours(100'000))
      throw std::invalid_argument("is too long a duration");
    total += term;
    if (term % absl::Microseconds(1) != absl::ZeroDuration())
      throw std::invalid_argument("is finer than a microsecond");
  } while (!text.empty());
  return absl::ToChronoMicroseconds(total);
}

std::string format_span(Duration span) {
  if (span == 0s) return "0s";
  const auto* unit = std::ranges::find_if(
      time_units, [&](const TimeUnit& each) { return span % each.size == 0s; });
  return std::to_string(span / unit->size) + std::string(unit->symbol);
}

std::optional<Instant> parse_rfc3339(std::string_view text) {
  absl::Time time;
  // Abseil would also take "infinite-future".
  if (text.find(':') == std::string_view::npos ||
      !absl::ParseTime("%E4Y-%m-%dT%H:%M:%E*S%Ez", std::string(text), &time, nullptr))
    return std::nullopt;
  return Instant(Duration(absl::ToUnixMicros(time)));
}

std::string format_rfc3339(Instant instant) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E6SZ",
                          absl::FromUnixMicros(instant.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

}  // namespace lastseat::impl
