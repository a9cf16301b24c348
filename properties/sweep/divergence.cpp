#include "properties/sweep/divergence.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "traces/id_mask.hpp"
#include "traces/story.hpp"
#include "traces/support/text.hpp"

namespace lastseat::properties {
namespace {

// For two steps that read the same.
std::string hidden_difference(const traces::Event& expected, const traces::Event& actual) {
  if (expected.time == actual.time) return " (with other values)";
  return fmt::format(" (at {}, not {})", traces::exact_time(actual.time),
                     traces::exact_time(expected.time));
}

}  // namespace

std::optional<Divergence> find_divergence(const traces::Trace& expected,
                                          const traces::Trace& actual, bool mask_ids) {
  const auto digests_of = [&](const traces::Trace& trace) {
    traces::IdMask mask;
    std::vector<std::uint64_t> digests;
    digests.reserve(trace.events.size());
    for (const traces::Event& event : trace.events)
      digests.push_back(mask_ids ? mask.digest_of(event) : traces::digest_of(event));
    return digests;
  };
  const std::vector<std::uint64_t> wanted = digests_of(expected);
  const std::vector<std::uint64_t> got = digests_of(actual);
  const auto index =
      static_cast<std::size_t>(std::ranges::mismatch(wanted, got).in1 - wanted.begin());
  if (index == wanted.size()) return std::nullopt;

  Divergence divergence{index + 1, traces::tell_event(expected, index), "(the run has ended)"};
  if (index < actual.events.size()) divergence.actual = traces::tell_event(actual, index);
  if (divergence.actual == divergence.expected)
    divergence.actual += hidden_difference(expected.events[index], actual.events[index]);
  return divergence;
}

}  // namespace lastseat::properties
