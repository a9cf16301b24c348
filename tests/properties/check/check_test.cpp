#include "properties/check/check.hpp"

#include <deque>
#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "properties/check/seen_outcome.hpp"
#include "properties/sweep/replay.hpp"
#include "properties/tally.hpp"
#include "sim/choosers/random_chooser.hpp"
#include "sim/linked/simulator.hpp"
#include "sim/scenarios/load.hpp"
#include "tests/properties/check/stepper.hpp"
#include "traces/support/rewindable_heap.hpp"

namespace lastseat::properties {
namespace {

using exhaustive::SearchResult;

struct SmallSale {
  std::string scenario;
  std::string faults;
  std::uint32_t buyers;
  exhaustive::Budget budget;
  std::vector<std::string> settings = {};

  sim::Scenario load() const {
    sim::Scenario loaded = sim::load_scenario(scenario);
    loaded.faults.enabled = sim::parse_faults(faults);
    loaded.check = {buyers, 1, budget.faults, budget.detours};
    for (const std::string& setting : settings) sim::set_key(loaded, setting);
    return loaded;
  }
};

void PrintTo(const SmallSale& sale, std::ostream* out) {
  *out << sale.scenario << ", " << sale.buyers << " buyers, " << in_words(sale.budget) << " of "
       << sale.faults;
  for (const std::string& setting : sale.settings) *out << ", " << setting;
}

SearchResult explore(const SmallSale& sale, exhaustive::SearchOptions options, unsigned jobs = 1) {
  const sim::Scenario scenario = within_bounds(sale.load());
  options.jobs = jobs;
  options.bounds = sale.budget;
  options.keep_going = true;
  return exhaustive::search(scenario, options);
}

std::set<std::string> broken_in(const SearchResult& result) {
  std::set<std::string> broken;
  for (const auto& found : result.counterexamples) broken.insert(found.failure.property);
  return broken;
}

// A random untimed run that keeps within a budget.
class BoundedWalk : public sim::Chooser, public traces::EventSink {
 public:
  BoundedWalk(std::uint64_t seed, exhaustive::Budget bounds) : random_(seed), bounds_(bounds) {}

  std::uint32_t choose(const sim::Question& question) override {
    exhaustive::Budget after = spent_;
    after.spend(question.topic.nature);
    const std::uint32_t value =
        bounds_.covers(after) ? random_.draw(question, 2 * question.odds / 3 + 15) : 0;
    if (value != 0) spent_ = after;
    return value;
  }
  bool observe(const traces::Event& event) override {
    outcome.observe(event);
    return true;
  }

  exhaustive::SeenOutcome outcome;

 private:
  sim::RandomChooser random_;
  exhaustive::Budget bounds_;
  exhaustive::Budget spent_;
};

class ReducedSearch : public testing::TestWithParam<SmallSale> {};

TEST_P(ReducedSearch, LosesNoRestOutcomeOrViolation) {
  const SearchResult reduced = explore(GetParam(), {}, 2);
  const SearchResult whole = explore(GetParam(), {.reduce = false});
  ASSERT_EQ(reduced.end, SearchResult::End::complete);
  ASSERT_EQ(whole.end, SearchResult::End::complete);
  EXPECT_EQ(reduced.counts.rests, whole.counts.rests);
  EXPECT_EQ(reduced.outcomes, whole.outcomes);
  EXPECT_EQ(broken_in(reduced), broken_in(whole));

  sim::Simulator simulator(within_bounds(GetParam().load()));
  std::set<std::uint64_t> seen;
  for (std::uint64_t seed = 1; seed <= 150; ++seed) {
    BoundedWalk walk(seed, GetParam().budget);
    simulator.run(walk, walk, {.mode = traces::TimeMode::untimed});
    EXPECT_TRUE(reduced.outcomes.contains(walk.outcome.hash())) << "seed " << seed;
    seen.insert(walk.outcome.hash());
  }
  EXPECT_GT(seen.size(), 1U);
}

// Every move from one state.
std::vector<Stepper::Arrival> moves_after(Stepper& stepper, Stepper::Moves path,
                                          const std::vector<std::uint64_t>& enabled,
                                          exhaustive::Budget spent, exhaustive::Budget bounds) {
  std::vector<Stepper::Arrival> arrivals;
  path.emplace_back();
  for (const std::uint64_t event : enabled) {
    for (std::optional plan = exhaustive::Move::Plan{event}; plan;) {
      path.back() = *plan;
      plan = arrivals.emplace_back(stepper.follow(path)).last.successor(spent, bounds);
    }
  }
  return arrivals;
}

// The reduction rests on this, so it is tried at every state of some random runs.
TEST_P(ReducedSearch, StepsThatAreSaidToCommuteLeadToOneState) {
  const exhaustive::Budget bounds = GetParam().budget;
  Stepper stepper(within_bounds(GetParam().load()));
  int diamonds = 0;
  for (std::uint64_t walk = 0; walk < 20 || (diamonds == 0 && walk < 200); ++walk) {
    Stepper::Moves path;
    exhaustive::Budget spent;
    for (std::vector<std::uint64_t> enabled = {0}; !enabled.empty() && path.size() < 60;) {
      const auto arrivals = moves_after(stepper, path, enabled, spent, bounds);
      const auto after = [&](const exhaustive::Move& one, const exhaustive::Move& other) {
        Stepper::Moves both = path;
        both.insert(both.end(), {one.plan(), other.plan()});
        const Stepper::Arrival arrival = stepper.follow(both);
        EXPECT_TRUE(arrival.possible);
        return arrival.state;
      };
      for (const Stepper::Arrival& one : arrivals) {
        for (const Stepper::Arrival& other : arrivals) {
          if (one.last.event >= other.last.event ||
              !one.last.footprint.commutes_with(other.last.footprint) ||
              !bounds.covers(one.last.spent_after(other.last.spent_after(spent)))) {
            continue;
          }
          ASSERT_EQ(after(one.last, other.last), after(other.last, one.last))
              << "walk " << walk << ", step " << path.size();
          ++diamonds;
        }
      }
      // Mostly a default move, or the budget would be spent in the first steps.
      const std::uint64_t draw = traces::hash_of(walk, path.size());
      const Stepper::Arrival* next = &arrivals[draw % arrivals.size()];
      while (draw >> 61 != 0 && next->last.spent_after(spent) != spent) --next;
      path.push_back(next->last.plan());
      spent = next->last.spent_after(spent);
      enabled = next->enabled;
    }
  }
  EXPECT_GT(diamonds, 0);
}

INSTANTIATE_TEST_SUITE_P(
    SmallSales, ReducedSearch,
    testing::Values(SmallSale{"default", "none", 2, {0, 1}}, SmallSale{"default", "all", 1, {1, 0}},
                    SmallSale{"redis", "redis-loss", 2, {1, 0}},
                    SmallSale{"synchronized", "none", 2, {0, 0}},
                    SmallSale{"read-then-write", "none", 2, {0, 0}},
                    SmallSale{"late-payment-confirms", "late-payment", 2, {1, 0}},
                    SmallSale{"default", "duplicate-webhook", 1, {1, 0}},
                    SmallSale{"outbox", "redelivery", 1, {1, 0}},
                    SmallSale{"counter", "none", 2, {0, 0}}));

INSTANTIATE_TEST_SUITE_P(TwoSeats, ReducedSearch,
                         testing::Values(SmallSale{"default", "none", 2, {0, 0}, {"check.seats=2"}},
                                         SmallSale{"groups",
                                                   "duplicate-webhook",
                                                   1,
                                                   {1, 0},
                                                   {"check.seats=2", "buyers.max_group=2",
                                                    "buyers.orders=1"}}));

INSTANTIATE_TEST_SUITE_P(AFaultAndADetour, ReducedSearch,
                         testing::Values(SmallSale{"default", "crash", 1, {1, 1}},
                                         SmallSale{"default", "provider-error", 1, {1, 1}},
                                         SmallSale{"redis", "redis-loss", 2, {1, 1}}));

// One thread takes its trials in the same order either way, so every count must agree.
TEST(Snapshots, LeadWhereReplayDoesInEveryBuiltInDesign) {
  ASSERT_TRUE(traces::RewindableHeap::is_linked);
  for (const std::string& name : sim::builtin_scenarios()) {
    const SmallSale sale{
        name, "crash,provider-error", 1, {1, 0}, {"sale.hold_for=1m", "buyers.orders=1"}};
    const SearchResult restored = explore(sale, {});
    const SearchResult replayed = explore(sale, {.rewind = false});
    EXPECT_EQ(restored.end, SearchResult::End::complete) << name;
    EXPECT_EQ(restored.counts.executions, replayed.counts.executions) << name;
    EXPECT_EQ(restored.counts.states, replayed.counts.states) << name;
    EXPECT_EQ(restored.outcomes, replayed.outcomes) << name;
    EXPECT_EQ(restored.coverage.judged, replayed.coverage.judged) << name;
    EXPECT_EQ(restored.coverage.reached, replayed.coverage.reached) << name;
    EXPECT_EQ(broken_in(restored), broken_in(replayed)) << name;
    EXPECT_LT(restored.counts.replays, replayed.counts.replays) << name;
  }
}

TEST(StateHashing, LosesNoOutcomeOrViolation) {
  for (const SmallSale& sale :
       {SmallSale{"default", "none", 2, {0, 0}},
        SmallSale{"webhook-not-idempotent", "duplicate-webhook", 1, {1, 0}}}) {
    const SearchResult merged = explore(sale, {});
    const SearchResult unmerged = explore(sale, {.merge = false});
    EXPECT_EQ(merged.outcomes, unmerged.outcomes);
    EXPECT_EQ(broken_in(merged), broken_in(unmerged));
  }
}

TEST(Check, FindsTheFewestFaultsThatBreakADesignAndItsTraceReplays) {
  const sim::Scenario scenario =
      SmallSale{"late-payment-confirms", "late-payment", 2, {2, 0}}.load();
  const CheckResult result = check(scenario, {.properties = {"no-double-sale"}});
  ASSERT_EQ(result.end, CheckResult::End::failure);
  EXPECT_EQ(result.finished, (std::vector<exhaustive::Budget>{{0, 0}}));
  const Finding finding = capture(scenario, result.counterexamples.at(0), {});
  ASSERT_TRUE(finding.trace);
  EXPECT_EQ(finding.trace->mode, traces::TimeMode::untimed);
  EXPECT_EQ(fault_count(*finding.trace), 1U);
  const auto replayed = replay(*finding.trace, scenario_of(*finding.trace, "trace"), {});
  EXPECT_EQ(replayed.failures.at(0).property, "no-double-sale");
}

TEST(Check, ASearchThatIsCutShortIsInconclusiveAndSaysWhatItFinished) {
  const sim::Scenario scenario = SmallSale{"default", "all", 2, {3, 2}}.load();
  const CheckOptions options{
      .on_progress = [](const exhaustive::Budget& budget, const auto& /*counts*/) {
        return budget == exhaustive::Budget();
      }};
  const CheckResult result = check(scenario, options);
  EXPECT_EQ(result.end, CheckResult::End::interrupted);
  EXPECT_FALSE(result.finished.empty());
  EXPECT_EQ(outcome_of(scenario, options, result).verdict(), Verdict::inconclusive);
}

TEST(Check, ACaseInTheBeginningThatExecutionsShareCountsOnce) {
  // The one buyer's hold comes first in every execution. Each last buyer's is a case of its own.
  const sim::Scenario scenario = SmallSale{"default", "lost-webhook", 1, {1, 0}}.load();
  const CheckResult result = check(scenario, {.keep_going = true});
  ASSERT_GT(result.counts.executions, 2U);
  EXPECT_GT(count_in(result.coverage.judged, "no-double-hold"), 0U);
  EXPECT_LT(count_in(result.coverage.exercised, "no-double-hold"), result.counts.executions);
}

TEST(Check, APartThatTheBoundsNeverReachMakesItInconclusive) {
  SmallSale sale{"default", "none", 1, {0, 0}, {"design.cancellation=in-memory"}};
  const Outcome outcome = outcome_of(sale.load(), {}, check(sale.load(), {}));
  EXPECT_EQ(outcome.verdict(), Verdict::inconclusive);
  EXPECT_EQ(outcome.doubt, "design.cancellation=in-memory never ran, so nothing tested it");
}

TEST(Check, EverySoundBuiltInRunsAllOfItsPartsWithinItsBounds) {
  for (const std::string& name : sim::builtin_scenarios()) {
    sim::Scenario scenario = sim::load_scenario(name);
    if (!scenario.expect.empty()) continue;
    Coverage coverage;
    sim::Simulator simulator(within_bounds(scenario));
    for (std::uint64_t seed = 1; seed <= 200; ++seed) {
      BoundedWalk walk(seed, {scenario.check.max_faults, scenario.check.detours});
      const sim::RunSummary run = simulator.run(walk, walk, {.mode = traces::TimeMode::untimed});
      count_parts(coverage, simulator.chosen_parts(), run.parts_used);
      if (parts_never_run(coverage).empty()) break;
    }
    EXPECT_EQ(parts_never_run(coverage), std::vector<std::string>()) << name;
  }
}

TEST(Check, ARoomThatHoldsEveryBuyerDoesNotTestTheQueue) {
  const auto status = [](const std::string& room_size) {
    const sim::Scenario scenario = SmallSale{"waiting-room", "none", 2, {0, 0}, {room_size}}.load();
    return outcome_of(scenario, {}, check(scenario, {})).status_of("fair-queue");
  };
  EXPECT_EQ(status("sale.room_size=5"), Status::not_exercised);
  EXPECT_EQ(status("sale.room_size=1"), Status::holds);
}

TEST(Check, StopsAtItsMemoryLimit) {
  const sim::Scenario scenario = SmallSale{"default", "all", 2, {3, 2}}.load();
  const CheckOptions options{.memory_bytes = 1000};
  const CheckResult result = check(scenario, options);
  EXPECT_EQ(result.end, CheckResult::End::memory);
  EXPECT_EQ(outcome_of(scenario, options, result).verdict(), Verdict::inconclusive);
}

}  // namespace
}  // namespace lastseat::properties
