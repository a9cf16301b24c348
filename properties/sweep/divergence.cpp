#include "properties/sweep/divergence.hpp"

#include <algorithm>

#include "traces/id_mask.hpp"
#include "traces/story.hpp"

namespace lastseat::properties {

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
    divergence.actual += " (at another instant, or with other values)";
  return divergence;
}

}  // namespace lastseat::properties
