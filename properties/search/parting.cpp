#include "properties/search/parting.hpp"

#include <algorithm>

#include "traces/story.hpp"

namespace lastseat::properties {

std::optional<Parting> find_parting(const traces::Trace& expected, const traces::Trace& actual) {
  const auto first = std::ranges::mismatch(expected.events, actual.events, {}, traces::digest_of,
                                           traces::digest_of)
                         .in1;
  if (first == expected.events.end()) return std::nullopt;

  const auto index = static_cast<std::size_t>(first - expected.events.begin());
  Parting parting{index + 1, traces::tell_event(expected, index), "(the run has ended)"};
  if (index < actual.events.size()) parting.actual = traces::tell_event(actual, index);
  if (parting.actual == parting.expected)
    parting.actual += " (at another instant, or with other values)";
  return parting;
}

}  // namespace lastseat::properties
