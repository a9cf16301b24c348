#include "properties/review/review.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "properties/check/check.hpp"
#include "properties/search/outcome.hpp"

namespace lastseat::properties {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;

constexpr microseconds usual_search_time = std::chrono::minutes(1);

class RowReviewer {
 public:
  RowReviewer(ReviewRow& row, const ReviewOptions& options) : row_(row), options_(options) {}

  bool may_go_on(std::string_view stage) const {
    return !options_.on_progress || options_.on_progress(row_, stage);
  }

  void sweep_seeds(std::uint64_t seeds, std::optional<microseconds> time) {
    const sim::Scenario& scenario = row_.candidate.scenario;
    const SweepOptions sweeping{
        .seeds = {.count = seeds},
        .jobs = options_.jobs,
        .keep_going = true,
        .time = time,
        .on_progress = [&](std::uint64_t) { return may_go_on("sweeping"); }};
    const SweepResult result = sweep(scenario, sweeping);
    row_.swept = result.totals;
    row_.doubt =
        doubt_about(result.totals.coverage, properties_judged({}), terms_of(scenario).buyers_pay);
    for (const FailingSeed& failing : result.failures) {
      const std::string command =
          fmt::format("lastseat run {} --property {} --seed {}", row_.candidate.arguments,
                      failing.failure.property, failing.seed);
      row_.findings.push_back(capture(scenario, sweeping, failing, capturing(command)));
    }
  }

  // Bound by bound, so that what finished in time is known, and what it exercised.
  void search_until(Clock::time_point deadline) {
    // A run that left no trace crashed, spun or varied, and would do the same to a search.
    if (!std::ranges::all_of(row_.findings,
                             [](const Finding& each) { return each.trace.has_value(); }))
      return;
    sim::Scenario scenario = row_.candidate.scenario;
    const sim::Scenario::Check most = scenario.check;
    const std::uint32_t most_faults = scenario.faults.enabled.any() ? most.max_faults : 0;
    for (std::uint32_t faults = 0; faults <= most_faults; ++faults) {
      for (std::uint32_t detours = 0; detours <= most.detours; ++detours) {
        scenario.check = {most.buyers, most.seats, faults, detours};
        if (!search(scenario, deadline)) return;
      }
    }
  }

 private:
  bool search(const sim::Scenario& scenario, Clock::time_point deadline) {
    const auto go_on = [&](const auto&...) {
      return Clock::now() < deadline && may_go_on("searching");
    };
    CheckOptions checking{.properties = properties_judged({}),
                          .jobs = options_.jobs == 0 ? available_cores() : options_.jobs,
                          .keep_going = true,
                          .on_progress = go_on};
    std::erase_if(checking.properties,
                  [&](const auto& name) { return row_.finding(name) != nullptr; });
    if (!go_on()) return false;
    const CheckResult result = check(scenario, checking);
    for (const exhaustive::Counterexample& found : result.counterexamples) {
      const std::string command = fmt::format("lastseat check {} --property {}",
                                              row_.candidate.arguments, found.failure.property);
      row_.findings.push_back(capture(scenario, found, capturing(command)));
    }
    if (result.end != CheckResult::End::complete) return false;
    if (doubt_about(result.coverage, checking.properties, terms_of(scenario).buyers_pay).empty()) {
      row_.proof = {scenario.check, result.counts.executions, result.coverage};
    }
    return true;
  }

  CaptureOptions capturing(std::string command) const {
    return {.reproduce = std::move(command),
            .shrinking = {.on_progress = [this](const Script&) { return may_go_on("shrinking"); }}};
  }

  ReviewRow& row_;
  const ReviewOptions& options_;
};

}  // namespace

const Finding* ReviewRow::finding(std::string_view property) const {
  const auto found = std::ranges::find_if(
      findings, [&](const Finding& each) { return each.failure.property == property; });
  return found == findings.end() ? nullptr : &*found;
}

Grade ReviewRow::grade(std::string_view property) const {
  if (finding(property) != nullptr) return Grade::violated;
  if (swept.runs == 0) return Grade::unreviewed;
  if (!doubt.empty()) return Grade::not_exercised;
  if (proof && proof->coverage.exercised.contains(property)) return Grade::proved;
  return swept.coverage.exercised.contains(property) ? Grade::unbroken : Grade::not_exercised;
}

bool Review::differs(const ReviewRow& row, std::string_view property) const {
  if (!row.candidate.baseline) return false;
  const auto result = [&](const ReviewRow& of) {
    return of.grade(property) == Grade::proved ? Grade::unbroken : of.grade(property);
  };
  const Grade before = result(rows.at(*row.candidate.baseline));
  return before != result(row) && before != Grade::unreviewed && result(row) != Grade::unreviewed;
}

void conduct(Review& review, const ReviewOptions& options) {
  const Clock::time_point start = Clock::now();
  auto rows_left = std::ssize(review.rows);
  for (ReviewRow& row : review.rows) {
    RowReviewer reviewer(row, options);
    const Clock::time_point now = Clock::now();
    if (!reviewer.may_go_on("starting") || (options.time && now >= start + *options.time)) return;
    if (options.time) {
      const auto share =
          std::chrono::ceil<microseconds>((start + *options.time - now) / rows_left--);
      reviewer.sweep_seeds(review.seeds, share * 2 / 3);
      reviewer.search_until(now + share);
    } else {
      reviewer.sweep_seeds(review.seeds, std::nullopt);
      reviewer.search_until(Clock::now() + usual_search_time);
    }
  }
}

}  // namespace lastseat::properties
