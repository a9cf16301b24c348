#include "properties/search/outcome.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "properties/search/runner.hpp"
#include "properties/tally.hpp"
#include "traces/input.hpp"
#include "traces/text.hpp"

namespace lastseat::properties {
namespace {

constexpr std::array<std::string_view, 4> status_names = {"holds", "violated", "inconclusive",
                                                          "not-exercised"};

bool was_exercised(const Coverage& coverage, std::string_view property) {
  const auto found = coverage.exercised.find(property);
  return found != coverage.exercised.end() && found->second > 0;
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

std::string doubt_about(const Coverage& coverage, std::span<const std::string> judged,
                        bool buyers_pay) {
  if (buyers_pay && coverage.tickets == 0) return "nothing was sold";
  if (!buyers_pay && coverage.holds == 0) return "nothing was held";
  for (const auto& [part, runs] : coverage.parts_run) {
    if (runs == 0) return fmt::format("{} never ran, so nothing tested it", part);
  }
  // Only `drains` fails on a run that is stuck, and the other eventual properties never see its
  // end.
  for (const PropertyInfo& property : all_properties()) {
    if (property.eventual && coverage.reached.contains(never_drained) &&
        std::ranges::count(judged, property.name) > 0) {
      return fmt::format("some runs never drained, so {} could not be judged in them",
                         property.name);
    }
  }
  if (std::ranges::none_of(judged,
                           [&](const auto& name) { return was_exercised(coverage, name); })) {
    return fmt::format("no run gave {} anything to judge", fmt::join(judged, " or "));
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
