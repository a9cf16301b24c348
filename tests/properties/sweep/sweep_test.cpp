#include "properties/sweep/sweep.hpp"

#include <gmock/gmock.h>

#include "properties/sweep/outcome.hpp"
#include "tests/properties/sweep/scenarios.hpp"

namespace lastseat::properties {
namespace {

auto fields_of(const Totals& totals) {
  const Coverage& coverage = totals.coverage;
  return std::tuple(totals.runs, totals.statements, totals.digest, totals.last_seed,
                    coverage.tickets, coverage.faults_fired, coverage.reached,
                    coverage.hold_replies);
}

TEST(SeedRange, ShardsTakeTheSeedsThatLeaveTheirRemainder) {
  for (std::uint64_t count = 1; count < 12; ++count) {
    for (std::uint64_t index = 0; index < 4; ++index) {
      const SeedRange range{6, count, {index, 4}};
      std::vector<std::uint64_t> expected;
      for (std::uint64_t seed = 6; seed < 6 + count; ++seed) {
        if (seed % 4 == index) expected.push_back(seed);
      }
      ASSERT_EQ(range.size(), expected.size());
      for (std::size_t i = 0; i < expected.size(); ++i) EXPECT_EQ(range[i], expected[i]);
    }
  }
}

TEST(Sweep, TotalsAreTheSameForAnyNumberOfJobs) {
  const sim::Scenario scenario = scenario_with("default");
  const SweepResult one = sweep(scenario, {.seeds = {1, 40}, .jobs = 1});
  const SweepResult five = sweep(scenario, {.seeds = {1, 40}, .jobs = 5});
  EXPECT_EQ(one.totals.runs, 40);
  EXPECT_GT(one.totals.coverage.tickets, 0);
  EXPECT_EQ(fields_of(one.totals), fields_of(five.totals));
}

TEST(Sweep, AfterAFailureTotalsCoverExactlyTheSeedsUpToIt) {
  const sim::Scenario scenario = scenario_with("late-payment-confirms");
  const SweepResult stopped = sweep(scenario, {.seeds = {1, 1000}, .jobs = 6});
  ASSERT_EQ(stopped.failures.size(), 1);
  EXPECT_EQ(stopped.stopped, Stopped::failure);
  const std::uint64_t seed = stopped.failures.front().seed;

  const SweepResult up_to_it = sweep(scenario, {.seeds = {1, seed}, .jobs = 1, .keep_going = true});
  EXPECT_EQ(fields_of(stopped.totals), fields_of(up_to_it.totals));
  EXPECT_EQ(up_to_it.failures.front().seed, seed);
}

TEST(Sweep, TheDigestDoesNotDependOnWhatIsJudged) {
  const sim::Scenario scenario = scenario_with("read-then-write");
  const SweepResult all = sweep(scenario, {.seeds = {1, 20}, .keep_going = true});
  const SweepResult one = sweep(scenario, {.seeds = {1, 20}, .properties = {"no-deadlock"}});
  EXPECT_FALSE(all.failures.empty());
  EXPECT_TRUE(one.failures.empty());
  EXPECT_EQ(all.totals.digest, one.totals.digest);
}

TEST(Sweep, AnInterruptedSweepIsInconclusiveAndCountsItsFirstSeeds) {
  const sim::Scenario scenario = scenario_with("default");
  const SweepOptions options{.seeds = {1, 1'000'000'000},
                             .jobs = 3,
                             .on_progress = [](std::uint64_t runs) { return runs == 0; }};
  const SweepResult result = sweep(scenario, options);
  EXPECT_EQ(result.stopped, Stopped::interrupted);
  EXPECT_EQ(outcome_of(scenario, options, result).verdict(), Verdict::inconclusive);
  EXPECT_EQ(fields_of(result.totals),
            fields_of(sweep(scenario, {.seeds = {1, result.totals.runs}}).totals));
}

TEST(Outcome, ASweepThatSoldNothingIsInconclusiveUnlessBuyersOnlyHold) {
  SweepResult result;
  result.totals.coverage.holds = 1;
  result.totals.coverage.exercised["no-double-hold"] = 1;
  EXPECT_EQ(outcome_of(scenario_with("default"), {}, result).doubt, "nothing was sold");

  const Outcome holding = outcome_of(scenario_with("hot-seat"), {}, result);
  EXPECT_EQ(holding.verdict(), Verdict::holds);
  EXPECT_EQ(holding.status_of("no-double-hold"), Status::holds);
  EXPECT_EQ(holding.status_of("money-once"), Status::not_exercised);
  EXPECT_EQ(outcome_of(scenario_with("hot-seat"), {.properties = {"money-once"}}, result).verdict(),
            Verdict::inconclusive);
}

}  // namespace
}  // namespace lastseat::properties
