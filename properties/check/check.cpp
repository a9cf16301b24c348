#include "properties/check/check.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "properties/sweep/runner.hpp"
#include "properties/tally.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/support/text.hpp"

namespace lastseat::properties {
namespace {

using End = CheckResult::End;

std::uint64_t half_of_memory() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2;
}

std::vector<exhaustive::Budget> rising_budgets(const sim::Scenario& scenario,
                                               const CheckOptions& options) {
  const exhaustive::Budget most{scenario.faults.enabled.any() ? scenario.check.max_faults : 0,
                                scenario.check.detours};
  if (options.keep_going) return {most};
  std::vector<exhaustive::Budget> budgets;
  for (std::uint32_t faults = 0; faults <= most.faults; ++faults) {
    for (std::uint32_t detours = 0; detours <= most.detours; ++detours) {
      budgets.push_back({faults, detours});
    }
  }
  return budgets;
}

std::string_view why_unfinished(End end) {
  switch (end) {
    case End::time: return "the time ran out before the search was complete";
    case End::memory: return "the search reached its memory limit";
    case End::cyclic:
    case End::interrupted: return "the search was interrupted";
    case End::not_deterministic:
      return "the service is not deterministic; `lastseat run` finds where";
    default: return "";
  }
}

}  // namespace

void CheckResult::go_on_with(CheckResult further) {
  further.counts = further.counts + counts;
  further.coverage.add(coverage);
  further.outcomes.merge(outcomes);
  *this = std::move(further);
}

sim::Scenario within_bounds(sim::Scenario scenario) {
  scenario.buyers.count = scenario.check.buyers;
  scenario.buyers.rate = 0;
  scenario.drawn.reset();
  scenario.sale.seats = scenario.check.seats;
  return scenario;
}

std::vector<WiderSale> wider_sales(const sim::Scenario& scenario) {
  std::vector<WiderSale> sales;
  if (scenario.check.seats > 1 || !terms_of(scenario).buyers_pay) return sales;
  const auto add = [&](std::string_view what, std::initializer_list<const char*> settings) {
    sim::Scenario& wider = sales.emplace_back(WiderSale{what, scenario}).scenario;
    wider.check.seats = 2;
    wider.check.detours = 0;
    for (const char* setting : settings) sim::set_key(wider, setting);
  };
  if ((scenario.draws(sim::Drawn::limit) || scenario.sale.limit > 0) &&
      (scenario.draws(sim::Drawn::orders) || scenario.buyers.orders > 1)) {
    add("against a limit",
        {"check.buyers=1", "sale.limit=1", "buyers.orders=2", "buyers.max_group=1"});
  }
  if (scenario.draws(sim::Drawn::max_group) || scenario.buyers.max_group > 1)
    add("in groups", {"buyers.orders=1", "buyers.max_group=2"});
  return sales;
}

CheckResult check(const sim::Scenario& scenario, const CheckOptions& options) {
  const sim::Scenario bounded = within_bounds(scenario);
  CheckResult result;
  const auto start = std::chrono::steady_clock::now();
  const auto out_of_time = [&] {
    return options.time && std::chrono::steady_clock::now() - start >= *options.time;
  };
  for (const exhaustive::Budget& budget : rising_budgets(scenario, options)) {
    const auto go_on = [&](const exhaustive::SearchCounts& counts) {
      return !out_of_time() &&
             (!options.on_progress || options.on_progress(budget, result.counts + counts));
    };
    exhaustive::SearchResult found = exhaustive::search(
        bounded, {.bounds = budget,
                  .properties = options.properties,
                  .jobs = options.jobs,
                  .reduce = options.reduce,
                  .keep_going = options.keep_going,
                  .memory_bytes = options.memory_bytes.value_or(half_of_memory()),
                  .on_progress = go_on});
    result.end = found.end == End::interrupted && out_of_time() ? End::time : found.end;
    result.counts = result.counts + found.counts;
    result.coverage.add(found.coverage);
    result.outcomes = std::move(found.outcomes);
    result.counterexamples = std::move(found.counterexamples);
    if (result.end != End::complete || !result.counterexamples.empty()) break;
    std::erase_if(result.finished,
                  [&](const exhaustive::Budget& lesser) { return budget.covers(lesser); });
    result.finished.push_back(budget);
  }
  std::ranges::sort(result.counterexamples, {}, [](const exhaustive::Counterexample& found) {
    return rank_of(found.failure.property);
  });
  return result;
}

Outcome outcome_of(const sim::Scenario& scenario, const CheckOptions& options,
                   const CheckResult& result) {
  Outcome outcome{.judged = properties_judged(options.properties), .coverage = result.coverage};
  add_count(outcome.coverage.exercised, determinism_property, result.counts.replays);
  add_count(outcome.coverage.judged, determinism_property, result.counts.replays);
  outcome.doubt = why_unfinished(result.end);
  outcome.unfinished = result.end != End::complete;
  if (result.end == End::failure) outcome.doubt = "the search stopped at its first counterexample";
  if (!outcome.unfinished) {
    outcome.doubt = doubt_about(outcome.coverage, outcome.judged, terms_of(scenario).buyers_pay);
  }
  return outcome;
}

Finding capture(const sim::Scenario& scenario, const exhaustive::Counterexample& counterexample,
                const CaptureOptions& options) {
  const RunInputs inputs{traces::TimeMode::untimed, whole_cast(scenario.check.buyers),
                         counterexample.choices};
  return capture(within_bounds(scenario), inputs, counterexample.failure, options);
}

std::string in_words(const exhaustive::Budget& budget) {
  return fmt::format("{} and {}", traces::count_of(budget.faults, "fault"),
                     traces::count_of(budget.detours, "detour"));
}

const std::vector<std::string>& check_assumptions() {
  static const std::vector<std::string> assumptions = {
      R"(Nothing is drawn: a key that is "any" takes its plainest value.)",
      "So groups, repeat orders, a limit, a room or a cancellation happen only if set.",
      "No stranger names a booking, and no forged or foreign webhook comes.",
      "Nobody names a seat twice in one order, or queues again once admitted.",
      "Messages and statements take no time; the clock moves only when nothing else can.",
      "A delay ends just after the next deadline, or outlasts its caller's patience.",
      "Messages that a partition held up arrive one after another.",
      "A call and its reply are one step, unless a fault splits them.",
      "Rivals come with the first buyer, as they pay, or 1 s before or after the deadline.",
      "At a waiting room they may also come one by one. buyers.rate is ignored.",
      "A buyer takes 1.5 s to act on a hold, and no time to type or to return.",
      "A second try comes after 1.5 s, or just as a Redis key lapses.",
      "Whoever pays at the last moment does so 0.5 s before the deadline.",
      "The organiser cancels as the sale opens, or a minute later.",
      "The last buyers always read the map, release a hold, try a bad card and return.",
      "Rivals go to different instances, and periodic jobs are staggered in one way.",
      "A webhook is sent at once, unless a fault holds it back.",
      "Late money, or late news of it, comes 1 s or a minute after the deadline.",
      "A duplicate webhook comes at once, after 5 s, or after a hold's length and a minute.",
      "A refund that fails does so after nearly three minutes, and none stays pending.",
      "No outage lasts a day, and the provider forgets no idempotency key.",
      "No payment is disputed, or refunded in the provider's dashboard.",
      "Redis refuses one write at a time, and a call that answered 500 acts within five minutes.",
      "A crashed instance is back in 2 s, and Redis loses keys only as it runs a command.",
      "A clock goes wrong only as it is read, and by all of faults.max_skew.",
      "Two states with the same 64-bit hash are the same state."};
  return assumptions;
}

}  // namespace lastseat::properties
