#include "properties/sweep/divergence.hpp"

#include <algorithm>

#include "traces/story.hpp"

namespace lastseat::properties {

std::optional<Divergence> find_divergence(const traces::Trace& expected,
                                          const traces::Trace& actual) {
  const auto first = std::ranges::mismatch(expected.events, actual.events, {}, traces::digest_of,
                                           traces::digest_of)
                         .in1;
  if (first == expected.events.end()) return std::nullopt;

  const auto index = static_cast<std::size_t>(first - expected.events.begin());
  Divergence divergence{index + 1, traces::tell_event(expected, index), "(the run has ended)"};
  if (index < actual.events.size()) divergence.actual = traces::tell_event(actual, index);
  if (divergence.actual == divergence.expected)
    divergence.actual += " (at another instant, or with other values)";
  return divergence;
}

}  // namespace lastseat::properties
