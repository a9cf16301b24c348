#include "properties/sweep/outcome.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "properties/sweep/runner.hpp"
#include "properties/tally.hpp"
#include "traces/support/input.hpp"
#include "traces/support/text.hpp"

namespace lastseat::properties {
namespace {

constexpr std::array<std::string_view, 4> status_names = {"holds", "violated", "inconclusive",
                                                          "not-exercised"};

bool was_exercised(const Coverage& coverage, std::string_view property) {
  return count_in(coverage.exercised, property) > 0;
}

std::string nothing_to_judge(std::span<const std::string> properties) {
  return fmt::format("no run gave {} anything to judge", fmt::join(properties, " or "));
}

std::string why_unfinished(const SweepOptions& options, const SweepResult& result,
                           bool open_ended) {
  const std::string done = open_ended
                               ? traces::count_of(result.totals.runs, "seed")
                               : fmt::format("{} of {}", traces::with_commas(result.totals.runs),
                                             traces::count_of(options.seeds.size(), "seed"));
  switch (result.stopped) {
    case Stopped::finished: break;
    case Stopped::failure: return "the sweep stopped at a failure, after " + done;
    case Stopped::time: return open_ended ? "" : "time ran out after " + done;
    case Stopped::interrupted: return "interrupted after " + done;
  }
  return "";
}

}  // namespace

std::string_view name_of(Verdict verdict) { return status_names.at(static_cast<int>(verdict)); }
std::string_view name_of(Status status) { return status_names.at(static_cast<int>(status)); }

void Outcome::require(std::span<const std::string> properties) {
  std::vector<std::string> idle;
  for (const std::string& name : judged) {
    if (std::ranges::count(properties, name) == 0) continue;
    named.push_back(name);
    if (!was_exercised(coverage, name)) idle.push_back(name);
  }
  if (verdict() == Verdict::holds && !idle.empty()) doubt = nothing_to_judge(idle);
}

Verdict Outcome::verdict() const {
  if (!findings.empty()) return Verdict::violated;
  return doubt.empty() ? Verdict::holds : Verdict::inconclusive;
}

Status Outcome::status_of(std::string_view property) const {
  if (failure_of(property)) return Status::violated;
  if (!was_exercised(coverage, property)) return Status::not_exercised;
  return doubt.empty() ? Status::holds : Status::inconclusive;
}

const traces::Failure* Outcome::failure_of(std::string_view property) const {
  for (const Finding& finding : findings) {
    if (finding.failure.property == property) return &finding.failure;
  }
  for (const Finding& finding : findings) {
    if (const traces::Failure* failure = find_failure(finding.also, property)) return failure;
  }
  return nullptr;
}

std::vector<std::string> properties_judged(std::span<const std::string> named) {
  std::vector<std::string> judged;
  for (const PropertyInfo& property : all_properties()) judged.push_back(property.name);
  for (const std::string& name : named) {
    if (std::ranges::count(judged, name) != 0) continue;
    throw traces::BadInput(fmt::format("unknown property \"{}\"{}", traces::printable(name),
                                       traces::suggest(name, judged)));
  }
  if (!named.empty()) {
    std::erase_if(judged, [&](const auto& name) { return std::ranges::count(named, name) == 0; });
  }
  return judged;
}

std::uint64_t count_in(const Coverage::Counts& counts, std::string_view name) {
  const auto found = counts.find(name);
  return found == counts.end() ? 0 : found->second;
}

std::string with_cases(const Coverage& coverage, std::string_view property) {
  std::vector<std::string> counts;
  if (const std::uint64_t judged = count_in(coverage.judged, property))
    counts.push_back(traces::count_of(judged, "case"));
  if (const std::uint64_t excused = count_in(coverage.excused, property))
    counts.push_back(traces::with_commas(excused) + " excused");
  return counts.empty() ? std::string(property)
                        : fmt::format("{} ({})", property, fmt::join(counts, ", "));
}

std::vector<std::string> parts_never_run(const Coverage& coverage) {
  std::vector<std::string> parts;
  for (const auto& [part, runs] : coverage.parts_run) {
    if (runs == 0) parts.push_back(part);
  }
  return parts;
}

std::string doubt_about(const Coverage& coverage, std::span<const std::string> judged,
                        bool buyers_pay) {
  if (buyers_pay && coverage.tickets == 0) return "nothing was sold";
  if (!buyers_pay && coverage.holds == 0) return "nothing was held";
  if (const std::vector<std::string> parts = parts_never_run(coverage); !parts.empty()) {
    return fmt::format("{} never ran, so nothing tested {}", fmt::join(parts, " and "),
                       parts.size() == 1 ? "it" : "them");
  }
  // A stuck run violates only `drains`, and leaves the other liveness properties unjudged.
  for (const PropertyInfo& property : all_properties()) {
    if (property.eventual && coverage.reached.contains(never_drained) &&
        std::ranges::count(judged, property.name) > 0) {
      return fmt::format("some runs never drained, so {} could not be judged in them",
                         property.name);
    }
  }
  if (std::ranges::none_of(judged,
                           [&](const auto& name) { return was_exercised(coverage, name); })) {
    return nothing_to_judge(judged);
  }
  return "";
}

Outcome outcome_of(const sim::Scenario& scenario, const SweepOptions& options,
                   const SweepResult& result, bool open_ended) {
  // A crash is reported whatever was being judged.
  std::vector<std::string> judged = options.properties;
  for (const FailingSeed& failing : result.failures) {
    if (!judged.empty()) judged.push_back(failing.failure.property);
  }
  Outcome outcome{.judged = properties_judged(judged),
                  .coverage = result.totals.coverage,
                  .doubt = why_unfinished(options, result, open_ended)};
  outcome.unfinished = !outcome.doubt.empty();
  if (!outcome.unfinished) {
    outcome.doubt = doubt_about(outcome.coverage, outcome.judged, terms_of(scenario).buyers_pay);
  }
  return outcome;
}

}  // namespace lastseat::properties
