#include "sim/scenarios/values.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "sim/scenarios/load.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::sim {
namespace {

struct TimeUnit {
  std::string_view name;
  Duration size;
};

constexpr std::array<TimeUnit, 5> time_units = {
    {{"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}, {"us", 1us}}};
constexpr Duration longest_duration = 100'000h;

// Removes and returns the start of `text` that is made of `letters`, and any spaces after it.
std::string_view take(std::string_view& text, std::string_view letters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(letters));
  text = trimmed(text.substr(taken.size()));
  return taken;
}

// Digits with at most one point, times `unit`, exactly. Nothing if that is no whole microsecond.
std::optional<Duration> scaled(std::string_view number, Duration unit) {
  const std::size_t point = std::min(number.find('.'), number.size());
  Duration total{};
  for (const char digit : number.substr(0, point)) {
    total = std::min(total * 10 + unit * (digit - '0'), longest_duration + 1us);
  }
  for (const char digit : number.substr(std::min(point + 1, number.size()))) {
    if (digit != '0' && unit.count() % 10 != 0) return std::nullopt;
    unit = unit.count() % 10 == 0 ? unit / 10 : unit;
    total += unit * (digit - '0');
  }
  return total;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \t");
  if (start == std::string_view::npos) return {};
  return text.substr(start, text.find_last_not_of(" \t") + 1 - start);
}

std::string quoted_word(std::string_view word) {
  return fmt::format("\"{}\"", traces::shortened(word, 60));
}

void Origin::refuse(std::string_view cause) const { throw traces::BadInput(source, line, cause); }

Duration read_duration(std::string_view text, const Origin& origin) {
  const auto refuse = [&](std::string_view why) {
    origin.refuse(quoted_word(text) + " " + std::string(why));
  };
  std::string_view rest = trimmed(text);
  Duration total{};
  do {
    const std::string_view number = take(rest, "0123456789.");
    const std::string_view name = take(rest, "abcdefghijklmnopqrstuvwxyz");
    if (number.empty() || number == "." || std::ranges::count(number, '.') > 1) {
      refuse(R"(is not a duration; write one like "250ms", "30s", "10m" or "1h30m")");
    }
    const auto* unit = std::ranges::find(time_units, name == "min" ? "m" : name, &TimeUnit::name);
    if (unit == time_units.end()) refuse("needs a unit: us, ms, s, m or h");
    const std::optional<Duration> part = scaled(number, unit->size);
    if (!part) refuse("is finer than a microsecond");
    total += *part;
    if (total > longest_duration) refuse("is too long a duration");
  } while (!rest.empty());
  return total;
}

FaultSet read_faults(std::string_view list, const Origin& origin) {
  if (trimmed(list) == "all") return FaultSet().set();
  if (trimmed(list) == "none") return {};
  std::vector<std::string> known(traces::fault_names.begin(), traces::fault_names.end());
  FaultSet faults;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    const std::string_view name = trimmed(list.substr(start, end - start));
    if (name == "all" || name == "none")
      origin.refuse(quoted_word(name) + " cannot be listed with other faults");
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) {
      known.insert(known.end(), {"all", "none"});
      origin.refuse("unknown fault " + quoted_word(name) + traces::suggest(name, known));
    }
    faults.set(static_cast<std::size_t>(found - known.begin()));
    start = end + 1;
  }
  return faults;
}

FaultSet parse_faults(std::string_view list, std::string_view flag) {
  return read_faults(list, {flag});
}

Duration parse_duration(std::string_view text, std::string_view flag) {
  return read_duration(text, {flag});
}

std::string format_duration(Duration duration) {
  if (duration == 0s) return "0s";
  const auto* unit = std::ranges::find_if(
      time_units, [&](const TimeUnit& candidate) { return duration % candidate.size == 0s; });
  return fmt::format("{}{}", duration / unit->size, unit->name);
}

}  // namespace lastseat::sim
