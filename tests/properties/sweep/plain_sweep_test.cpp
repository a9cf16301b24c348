// What a sweep with no special settings must catch, and what it must not blame.
#include <set>

#include <gmock/gmock.h>

#include "impl/holds/atomic_hold.hpp"
#include "properties/sweep/outcome.hpp"
#include "properties/sweep/runner.hpp"
#include "tests/properties/sweep/scenarios.hpp"

namespace lastseat::properties {
namespace {

struct HasABrokenJob : impl::AtomicHold {
  static impl::Task<void> divide_by_zero(impl::Context context) {
    co_await context.database.run("SELECT 1 / (id - id) FROM events");
  }

  void start(impl::Context context) const override {
    context.runtime.every("tidy", std::chrono::minutes(2),
                          [context] { return divide_by_zero(context); });
  }
};

Outcome outcome_of_seeds(const sim::Scenario& scenario, SeedRange seeds) {
  const SweepOptions options{.seeds = seeds, .jobs = 1};
  const SweepResult result = sweep(scenario, options);
  Outcome outcome = outcome_of(scenario, options, result);
  for (const FailingSeed& failing : result.failures)
    outcome.findings.push_back({.failure = failing.failure});
  return outcome;
}

std::string first_complaint(const sim::Scenario& scenario, SeedRange seeds) {
  const Outcome outcome = outcome_of_seeds(scenario, seeds);
  return outcome.findings.empty() ? "" : outcome.findings.front().failure.message;
}

TEST(PlainSweep, SeedsDrawOnlyTheKeysThatTheScenarioLeavesOpen) {
  const auto limits_drawn = [](const sim::Scenario& scenario) {
    Runner runner(scenario, {}, Judge::Stop::at_the_end);
    std::set<std::uint32_t> limits;
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
      const SeededRun run = seeded_run(scenario, seed);
      runner.run(*run.chooser, run.options, [](const traces::Event&) { return false; });
      limits.insert(runner.judge().terms().limit);
    }
    return limits;
  };
  EXPECT_GT(limits_drawn(scenario_with("default")).size(), 2);
  EXPECT_THAT(limits_drawn(scenario_with("default", {"sale.limit=0"})), testing::ElementsAre(0));
  EXPECT_GT(limits_drawn(scenario_with("groups", {"sale.limit=any"})).size(), 2);
}

TEST(PlainSweep, AScenarioWrittenOutStillLeavesTheSameKeysOpen) {
  const sim::Scenario scenario = scenario_with("default", {"sale.cancelled=false"});
  EXPECT_EQ(sim::parse_scenario(sim::to_toml(scenario), "copy", "copy").drawn, scenario.drawn);
  EXPECT_FALSE(scenario.draws(sim::Drawn::cancelled));
}

TEST(PlainSweep, AChosenPartThatNeverRanMakesItInconclusive) {
  const Outcome outcome = outcome_of_seeds(
      scenario_with("default", {"design.cancellation=in-memory", "sale.cancelled=false"}), {1, 5});
  EXPECT_EQ(outcome.verdict(), Verdict::inconclusive);
  EXPECT_THAT(outcome.doubt, testing::HasSubstr("design.cancellation=in-memory never ran"));
}

TEST(PlainSweep, AJobThatThrowsForEverIsAServiceError) {
  impl::add_part<HasABrokenJob>("broken-job", "For a test");
  EXPECT_THAT(first_complaint(scenario_with("default", {"design.hold=broken-job"}), {1, 3}),
              testing::HasSubstr(R"(its job "tidy" throws in every round)"));
}

TEST(PlainSweep, BuyersWhoTakeHoursOverTheirTurnsAreNoHang) {
  const sim::Scenario scenario =
      scenario_with("cancel-event", {"buyers.behaviour=in-turn", "faults.enabled=none"});
  EXPECT_EQ(first_complaint(scenario, {173, 1}), "");
}

TEST(PlainSweep, ImpatientBuyersStrandNoSeat) {
  EXPECT_EQ(first_complaint(scenario_with("default", {"buyers.patience=1ms"}), {1, 5}), "");
}

TEST(PlainSweep, TheProviderRetriesUntilCrashesStop) {
  const sim::Scenario scenario = scenario_with("claim-then-work", {"design.webhook=by-order"});
  EXPECT_EQ(first_complaint(scenario, {270'705'643'326, 1}), "");
}

}  // namespace
}  // namespace lastseat::properties
