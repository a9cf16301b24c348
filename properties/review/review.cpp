#include "properties/review/review.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/format.h>

#include "properties/check/check.hpp"
#include "properties/sweep/outcome.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/support/text.hpp"

namespace lastseat::properties {
namespace {

using Clock = std::chrono::steady_clock;
using Deadline = std::optional<Clock::time_point>;

constexpr std::chrono::minutes usual_search_time(1);

class RowReviewer {
 public:
  RowReviewer(ReviewRow& row, std::uint64_t seeds, const ReviewOptions& options)
      : row_(row), seeds_(seeds), options_(options) {}

  bool has_failures() const { return !failures_.empty(); }

  void sweep_seeds(Deadline deadline) {
    deadline_ = deadline;
    if (!may_go_on("sweeping")) return;
    const sim::Scenario& scenario = row_.candidate.scenario;
    SweepResult result =
        sweep(scenario, {.seeds = {.count = seeds_},
                         .jobs = options_.jobs,
                         .keep_going = true,
                         .on_progress = [&](std::uint64_t) { return may_go_on("sweeping"); }});
    row_.swept = result.totals;
    row_.doubt =
        doubt_about(result.totals.coverage, properties_judged({}), terms_of(scenario).buyers_pay);
    failures_ = std::move(result.failures);
  }

  // If time runs out, a failure is still reported, but unshrunk.
  void shrink_failures(Deadline deadline) {
    deadline_ = deadline;
    for (const FailingSeed& failing : failures_) {
      const std::string command =
          fmt::format("{} run {} --property {} --seed {}", traces::program_name(),
                      row_.candidate.arguments, failing.failure.property, failing.seed);
      // Each property needs a story of its own, even if the same run breaks a graver one.
      const SweepOptions swept{.keep_going = true};
      row_.findings.push_back(capture(row_.candidate.scenario, swept, failing, capturing(command)));
    }
  }

  // Raises the bounds one at a time, so that the last one finished in time can be reported.
  void search_bounds(Deadline deadline) {
    deadline_ = deadline.value_or(Clock::now() + usual_search_time);
    if (row_.swept.runs == 0 || row_.candidate.scenario.service) return;
    // A finding with no trace is a crash, a spin or nondeterminism, which would stop a search too.
    if (!std::ranges::all_of(row_.findings,
                             [](const Finding& each) { return each.trace.has_value(); }))
      return;
    const sim::Scenario& scenario = row_.candidate.scenario;
    std::vector<WiderSale> sales = wider_sales(scenario);
    sales.insert(sales.begin(), {"", scenario});
    const sim::Scenario::Check most = scenario.check;
    const std::uint32_t most_faults = scenario.faults.enabled.any() ? most.max_faults : 0;
    for (std::uint32_t faults = 0; faults <= most_faults; ++faults) {
      for (std::uint32_t detours = 0; detours <= most.detours; ++detours) {
        for (WiderSale sale : sales) {
          if (detours > sale.scenario.check.detours) continue;
          sale.scenario.check.max_faults = faults;
          sale.scenario.check.detours = detours;
          if (!search(sale)) return;
        }
      }
    }
  }

 private:
  bool may_go_on(std::string_view stage) const {
    return (!deadline_ || Clock::now() < *deadline_) &&
           (!options_.on_progress || options_.on_progress(row_, stage));
  }

  bool search(const WiderSale& sale) {
    const sim::Scenario& scenario = sale.scenario;
    const auto go_on = [&](const auto&...) { return may_go_on("searching"); };
    CheckOptions checking{.properties = properties_judged({}),
                          .jobs = options_.jobs == 0 ? available_cores() : options_.jobs,
                          .keep_going = true,
                          .on_progress = go_on};
    std::erase_if(checking.properties,
                  [&](const auto& name) { return row_.finding(name) != nullptr; });
    if (!go_on()) return false;
    const CheckResult result = check(scenario, checking);
    for (const exhaustive::Counterexample& found : result.counterexamples) {
      const std::string command =
          check_command(row_.candidate, scenario) + " --property " + found.failure.property;
      row_.findings.push_back(capture(scenario, found, capturing(command)));
    }
    if (result.end != CheckResult::End::complete) return false;
    row_.search_doubt =
        doubt_about(result.coverage, checking.properties, terms_of(scenario).buyers_pay);
    if (!row_.doubt.empty() || !row_.search_doubt.empty()) return true;
    const auto lesser = std::ranges::find(row_.proofs, sale.what, &Proof::what);
    (lesser != row_.proofs.end() ? *lesser : row_.proofs.emplace_back()) = {
        scenario, result.counts.executions, result.coverage, sale.what};
    return true;
  }

  CaptureOptions capturing(std::string command) const {
    return {.reproduce = std::move(command), .shrinking = {.on_progress = [this](const RunInputs&) {
                                               return may_go_on("shrinking");
                                             }}};
  }

  ReviewRow& row_;
  std::uint64_t seeds_;
  const ReviewOptions& options_;
  Deadline deadline_;
  std::vector<FailingSeed> failures_;
};

// Each row gets an equal share of the time that is left when its turn comes.
void take_turns(const std::vector<RowReviewer*>& rows, void (RowReviewer::*work)(Deadline),
                Deadline end) {
  auto left = std::ssize(rows);
  for (RowReviewer* row : rows) {
    const Clock::time_point now = Clock::now();
    (row->*work)(end ? Deadline(now + (*end - now) / left--) : std::nullopt);
  }
}

}  // namespace

std::string check_command(const Candidate& candidate, const sim::Scenario& sale) {
  std::string command = traces::program_name() + " check " + candidate.arguments;
  for (const std::string& setting : sim::differences(sale, candidate.scenario))
    (command += " --set ") += setting;
  return command;
}

const Finding* ReviewRow::finding(std::string_view property) const {
  const auto found = std::ranges::find_if(
      findings, [&](const Finding& each) { return each.failure.property == property; });
  return found == findings.end() ? nullptr : &*found;
}

const Proof* ReviewRow::proof_of(std::string_view property) const {
  const auto found = std::ranges::find_if(
      proofs, [&](const Proof& each) { return each.coverage.exercised.contains(property); });
  return found == proofs.end() ? nullptr : &*found;
}

Grade ReviewRow::grade(std::string_view property) const {
  if (finding(property) != nullptr) return Grade::violated;
  if (swept.runs == 0) return Grade::unreviewed;
  if (!doubt.empty()) return Grade::not_exercised;
  if (proof_of(property) != nullptr) return Grade::proved;
  return swept.coverage.exercised.contains(property) ? Grade::unbroken : Grade::not_exercised;
}

std::uint64_t ReviewRow::seeds_judging(std::string_view property) const {
  return count_in(swept.coverage.exercised, property);
}

bool Review::differs(const ReviewRow& row, std::string_view property) const {
  if (!row.candidate.baseline) return false;
  const auto result = [&](const ReviewRow& of) {
    return of.grade(property) == Grade::proved ? Grade::unbroken : of.grade(property);
  };
  const Grade before = result(rows.at(*row.candidate.baseline));
  return before != result(row) && before != Grade::unreviewed && result(row) != Grade::unreviewed;
}

// Every design is swept before any is searched, so that a slow search costs no row its verdicts.
void conduct(Review& review, const ReviewOptions& options) {
  const Clock::time_point start = Clock::now();
  const auto after = [&](int percent) {
    return options.time ? Deadline(start + *options.time / 100 * percent) : std::nullopt;
  };
  std::deque<RowReviewer> reviewers;
  std::vector<RowReviewer*> all;
  all.reserve(review.rows.size());
  for (ReviewRow& row : review.rows)
    all.push_back(&reviewers.emplace_back(row, review.seeds, options));
  take_turns(all, &RowReviewer::sweep_seeds, after(50));
  std::vector<RowReviewer*> failing = all;
  std::erase_if(failing, [](const RowReviewer* row) { return !row->has_failures(); });
  take_turns(failing, &RowReviewer::shrink_failures, after(80));
  take_turns(all, &RowReviewer::search_bounds, after(100));
}

}  // namespace lastseat::properties
