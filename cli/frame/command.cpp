#include "cli/frame/command.hpp"

#include <charconv>
#include <utility>

#include <fmt/format.h>

#include "sim/scenarios/load.hpp"
#include "traces/support/input.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {

void Arguments::add(std::string_view name, std::vector<std::string> values) {
  values_.insert_or_assign(std::string(name), std::move(values));
}

bool Arguments::has(std::string_view name) const { return !all(name).empty(); }

const std::vector<std::string>& Arguments::all(std::string_view name) const {
  static const std::vector<std::string> none;
  const auto found = values_.find(name);
  return found == values_.end() ? none : found->second;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  if (all(name).back().empty()) throw traces::BadInput(name, 0, "the value is empty");
  return all(name).back();
}

std::optional<std::uint64_t> Arguments::number(std::string_view name, std::uint64_t least,
                                               std::uint64_t most) const {
  if (!has(name)) return std::nullopt;
  return parse_number(all(name).back(), name, least, most);
}

std::optional<std::chrono::microseconds> Arguments::duration(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  const auto duration = sim::parse_duration(all(name).back(), name);
  if (duration.count() <= 0) throw traces::BadInput(name, 0, "must be longer than zero");
  return duration;
}

void Arguments::refuse_together(std::string_view one, std::string_view other) const {
  if (has(one) && has(other)) {
    throw traces::BadInput(fmt::format("{} and {} cannot be used together", one, other));
  }
}

std::uint64_t parse_number(std::string_view text, std::string_view flag, std::uint64_t least,
                           std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most) {
    throw traces::BadInput(flag, 0,
                           fmt::format("expected a whole number from {} to {}, not \"{}\"", least,
                                       most, traces::printable(text)));
  }
  return number;
}

}  // namespace lastseat::cli
