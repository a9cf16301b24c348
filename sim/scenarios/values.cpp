#include "sim/scenarios/values.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "impl/ports/time_text.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::sim {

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
  try {
    return impl::parse_span(text);
  } catch (const std::invalid_argument& malformed) {
    origin.refuse(quoted_word(text) + " " + malformed.what());
  }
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

std::string format_duration(Duration duration) { return impl::format_span(duration); }

}  // namespace lastseat::sim
