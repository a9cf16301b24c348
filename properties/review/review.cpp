#include "properties/review/review.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "properties/search/outcome.hpp"

namespace lastseat::properties {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;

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

 private:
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
    std::optional<microseconds> share;
    if (options.time) {
      share = (*options.time - std::chrono::duration_cast<microseconds>(Clock::now() - start)) /
              rows_left--;
    }
    RowReviewer reviewer(row, options);
    if (!reviewer.may_go_on("starting") || (share && share->count() <= 0)) return;
    reviewer.sweep_seeds(review.seeds, share);
  }
}

}  // namespace lastseat::properties
