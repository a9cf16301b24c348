// The sound design against what Stripe and Redis really do. Each sweep must meet its trouble.
#include <map>

#include <gmock/gmock.h>

#include "properties/sweep/runner.hpp"
#include "sim/choosers/random_chooser.hpp"
#include "tests/properties/sweep/scenarios.hpp"

namespace lastseat::properties {
namespace {

struct Swept {
  std::map<std::string_view, int> texts;  // Of faults and alerts.
  std::string first_failure;
};

Swept sweep_for_troubles(const sim::Scenario& scenario, std::uint64_t seeds) {
  Runner runner(scenario, {}, Judge::Stop::at_the_end);
  Swept swept;
  for (std::uint64_t seed = 1; seed <= seeds && swept.first_failure.empty(); ++seed) {
    sim::RandomChooser chooser(seed, scenario.faults.enabled);
    runner.run(chooser, {}, [&](const traces::Event& event) {
      if (event.kind == traces::Kind::fault || event.kind == traces::Kind::alerted)
        ++swept.texts[event.text];
      return true;
    });
    if (!runner.judge().failures().empty())
      swept.first_failure = runner.judge().failures().front().message;
  }
  return swept;
}

sim::Scenario with_partial_refunds(std::string_view faults) {
  return scenario_with("default", {faults, "sale.ticket_refunds=true", "buyers.max_group=3",
                                   "buyers.behaviour=shop", "sale.seats=16"});
}

TEST(RealServices, APartialRefundIsPaidOnceThoughItsKeyIsForgottenOrItsCallEndsLate) {
  Swept swept = sweep_for_troubles(
      with_partial_refunds(R"(faults.enabled=["provider-error", "crash"])"), 600);
  EXPECT_EQ(swept.first_failure, "");
  EXPECT_GT(swept.texts["every instance goes down"], 0);
  EXPECT_GT(swept.texts["the provider carries out the call that it answered with 500"], 0);
}

TEST(RealServices, MoneyThatMovesWithoutTheServiceRaisesAnAlert) {
  Swept swept =
      sweep_for_troubles(with_partial_refunds(R"(faults.enabled=["provider-error"])"), 150);
  EXPECT_EQ(swept.first_failure, "");
  for (const char* alert : {"a refund failed", "a refund is still pending", "a payment is disputed",
                            "a payment was refunded outside the service"}) {
    EXPECT_GT(swept.texts[alert], 0) << alert;
  }
}

TEST(RealServices, ARefundWatchedForOnlyMinutesCanFailUnnoticed) {
  sim::Scenario scenario =
      with_partial_refunds(R"(faults.enabled=["provider-error", "lost-webhook"])");
  sim::set_key(scenario, "design.refund_watch=4m");
  EXPECT_THAT(sweep_for_troubles(scenario, 300).first_failure,
              testing::EndsWith("its refund failed without anyone being alerted"));
}

TEST(RealServices, ARefundThatFailsTwiceIsReportedTwice) {
  for (const std::uint64_t seed : {40'130, 180'172, 7'002'418}) {
    EXPECT_TRUE(sweep(scenario_with("default"), {.seeds = {seed, 1}, .jobs = 1}).failures.empty());
  }
}

TEST(RealServices, TheReconcilerReachesEveryPaymentAtOneCallASecond) {
  const sim::Scenario scenario = scenario_with("default", {"cluster.provider_rate=1"});
  EXPECT_EQ(sweep_for_troubles(scenario, 300).first_failure, "");
}

TEST(RealServices, RedisMayRefuseWrites) {
  const Swept swept =
      sweep_for_troubles(scenario_with("redis", {R"(faults.enabled=["redis-loss"])"}), 100);
  EXPECT_EQ(swept.first_failure, "");
  EXPECT_THAT(swept.texts, testing::Contains(testing::Key(testing::HasSubstr("memory"))));
  EXPECT_THAT(swept.texts, testing::Contains(testing::Key(testing::HasSubstr("read-only"))));
}

}  // namespace
}  // namespace lastseat::properties
