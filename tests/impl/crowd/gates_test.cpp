#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "properties/sweep/sweep.hpp"
#include "tests/impl/service/session.hpp"

namespace lastseat::impl {

namespace {

using namespace std::chrono_literals;

properties::Coverage coverage_of(const std::string& name, const std::vector<std::string>& settings,
                                 std::uint64_t seeds = 1) {
  sim::Scenario scenario = sim::load_scenario(name);
  for (const std::string& setting : settings) sim::set_key(scenario, setting);
  const properties::SweepResult result = properties::sweep(scenario, {.seeds = {1, seeds}});
  EXPECT_THAT(result.failures, testing::IsEmpty());
  return result.totals.coverage;
}

TEST(RateLimit, ABuyerOverTheLimitWaitsForTheNextWindowAndOthersDoNot) {
  Session shop({"design.rate_limit=per-buyer", "design.rate_requests=2"});
  shop.hold("ann", {"A1"});
  shop.hold("ann", {"A1"});
  const Response refused = shop.hold("ann", {"A2"});
  EXPECT_EQ(refused.status, 429);
  EXPECT_EQ(refused.retry_after, 10s);
  EXPECT_EQ(shop.statements(), 0);
  EXPECT_EQ(shop.hold("bob", {"A3"}).status, 201);
  shop.wait(10s);
  EXPECT_EQ(shop.hold("ann", {"A2"}).status, 201);
}

TEST(RateLimit, ABuyerOverTheLimitCanStillPay) {
  Session shop({"design.rate_limit=per-buyer", "design.rate_requests=1"});
  EXPECT_EQ(shop.buy("ann", {"A1"}).status, BookingStatus::sold);
}

TEST(RateLimit, BotsMeetItAndOtherBuyersDoNot) {
  const auto limited = [](const std::string& bots) {
    return coverage_of("waiting-room", {"faults.enabled=none", bots}, 5).load.limited;
  };
  EXPECT_GT(limited("buyers.bots=50"), 0U);
  EXPECT_EQ(limited("buyers.bots=0"), 0U);
}

TEST(EarlyShedding, UnderOverloadItServesMoreBuyersAndServesThemSooner) {
  // The database can answer 50 a second.
  const auto load = [](const std::string& shedding) {
    return coverage_of("hot-seat", {"buyers.count=900", "buyers.rate=300", "buyers.patience=1s",
                                    "cluster.database_cores=1", "cluster.statement_time=20ms",
                                    "cluster.pool=2", "design.shed_at=2", shedding})
        .load;
  };
  const properties::Load without = load("design.shedding=none");
  const properties::Load with = load("design.shedding=early");
  EXPECT_EQ(without.shed, 0U);
  EXPECT_GT(with.served, 2 * without.served);
  EXPECT_LT(with.hold_latency.percentile(50), 250ms);
  EXPECT_EQ(without.hold_latency.percentile(50), 1s);
}

}  // namespace

}  // namespace lastseat::impl
