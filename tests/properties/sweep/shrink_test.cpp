#include "properties/sweep/shrink.hpp"

#include <algorithm>

#include <gmock/gmock.h>

#include "properties/sweep/replay.hpp"
#include "properties/sweep/runner.hpp"
#include "tests/properties/sweep/scenarios.hpp"
#include "traces/story.hpp"

namespace lastseat::properties {
namespace {

void expect_minimum(const sim::Scenario& scenario, std::size_t buyers, std::uint32_t faults) {
  const traces::Trace trace = shrunk_failure(scenario);
  const std::string story = traces::tell_story(trace, {.path = "a.trace"});
  SCOPED_TRACE(story);
  EXPECT_EQ(trace.failure->property, scenario.expect.front());
  EXPECT_EQ(trace.cast.size(), buyers);
  EXPECT_EQ(fault_count(trace), faults);
  EXPECT_LE(std::ranges::count(story, '\n'), 25);
}

TEST(Shrink, ReadThenWriteNeedsTwoBuyersAndNoFaultEvenIfFaultsHelpedToFindIt) {
  expect_minimum(scenario_with("read-then-write", {"faults.enabled=all"}), 2, 0);
}

TEST(Shrink, AFaultThatIsNeededStays) { expect_minimum(scenario_with("claim-then-work"), 1, 1); }

// With no fault, it takes a buyer who cancels while paying.
TEST(Shrink, LatePaymentConfirmsNeedsTwoBuyersAndAtMostOneFault) {
  const traces::Trace trace = shrunk_failure(scenario_with("late-payment-confirms"));
  EXPECT_EQ(trace.cast.size(), 2);
  EXPECT_LE(fault_count(trace), 1);
}

TEST(Shrink, WebhookNotIdempotentNeedsOneBuyerAndNoFault) {
  expect_minimum(scenario_with("webhook-not-idempotent"), 1, 0);
}

TEST(Shrink, AThousandBuyersBecomeTwo) {
  sim::Scenario scenario = scenario_with("hot-seat", {"design.hold=read-then-write"});
  scenario.expect = {"no-double-hold"};
  EXPECT_EQ(shrunk_failure(scenario).cast.size(), 2);
}

TEST(Shrink, OutOfBudgetItStillGivesAFailingRun) {
  const sim::Scenario scenario = scenario_with("row-count-ignored");
  const SweepOptions options{.properties = scenario.expect};
  const Finding finding = capture(scenario, options, sweep(scenario, options).failures.at(0),
                                  {.shrinking = {.budget = 1}});
  EXPECT_EQ(finding.trace->cast.size(), scenario.buyers.count);
  EXPECT_TRUE(find_failure(replay(*finding.trace, scenario).failures, scenario.expect.front()));
}

}  // namespace
}  // namespace lastseat::properties
