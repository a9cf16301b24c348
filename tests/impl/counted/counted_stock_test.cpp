#include "impl/counted/counted_stock.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "impl/counted/checkout_keys.hpp"
#include "properties/sweep/sweep.hpp"
#include "tests/impl/service/session.hpp"

namespace lastseat::impl {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;
using testing::ThrowsMessage;

Response ask_for(Session& shop, const std::string& user, std::int64_t units, std::string key = "") {
  return shop.send(user, HoldRequest{EventId{1}, {}, units}, std::move(key));
}

// Any broken property fails the test.
properties::Coverage coverage_of(const std::string& name, const std::vector<std::string>& settings,
                                 std::uint64_t seeds) {
  sim::Scenario scenario = sim::load_scenario(name);
  for (const std::string& setting : settings) sim::set_key(scenario, setting);
  const properties::SweepResult result =
      properties::sweep(scenario, {.seeds = {1, seeds}, .jobs = 1});
  for (const properties::FailingSeed& failing : result.failures) {
    ADD_FAILURE() << "seed " << failing.seed << ": " << failing.failure.message;
  }
  return result.totals.coverage;
}

// Five units, which is more than the pool holds.
class CountedSale : public testing::TestWithParam<std::string> {
 protected:
  std::vector<std::string> settings = {"design.stock=" + GetParam(), "design.pool_size=2",
                                       "design.expiry=takers", "sale.stock=counted",
                                       "sale.seats=5"};
  Session shop{settings};
};

TEST_P(CountedSale, GrantsAllOfAQuantityOrNone) {
  EXPECT_EQ(ask_for(shop, "ann", 3).status, 201);
  EXPECT_EQ(ask_for(shop, "bob", 3).status, 409);
  EXPECT_EQ(ask_for(shop, "bob", 2).status, 201);
}

TEST_P(CountedSale, ALoserCostsOneStatement) {
  ask_for(shop, "ann", 5);
  EXPECT_EQ(ask_for(shop, "bob", 1).error, "not_enough_left");
  EXPECT_EQ(shop.statements(), 1);
}

TEST_P(CountedSale, ARepeatedKeyGivesTheSameBookingAndTakesNothingMore) {
  const BookingId booking = ask_for(shop, "ann", 2, "k").booking.value().id;
  EXPECT_EQ(ask_for(shop, "ann", 2, "k").booking.value().id, booking);
  EXPECT_EQ(ask_for(shop, "ann", 1, "k").status, 422);
  EXPECT_EQ(ask_for(shop, "bob", 3, "k").status, 201);
}

TEST_P(CountedSale, ReclaimedUnitsAreNotGivenBackAgainByALateRelease) {
  const BookingId booking = ask_for(shop, "ann", 5).booking.value().id;
  shop.wait(10min);
  EXPECT_EQ(ask_for(shop, "bob", 5).status, 201);
  EXPECT_EQ(shop.send("ann", ReleaseRequest{booking}).status, 200);
  EXPECT_EQ(ask_for(shop, "cat", 1).status, 409);
}

TEST_P(CountedSale, SoldUnitsOutlastTheDeadlineUntilTheirTicketIsRefunded) {
  const BookingId booking = ask_for(shop, "ann", 5).booking.value().id;
  shop.send("ann", PaymentRequest{booking, std::string(good_card)});
  shop.wait(11min);
  EXPECT_EQ(ask_for(shop, "bob", 1).status, 409);

  const std::vector<Ticket> tickets =
      shop.send("ann", BookingRequest{booking}).booking.value().tickets;
  ASSERT_EQ(tickets.size(), 5U);
  shop.send("", RefundTicketRequest{tickets.front().id});
  EXPECT_EQ(ask_for(shop, "bob", 2).status, 409);
  EXPECT_EQ(ask_for(shop, "bob", 1).status, 201);
}

TEST_P(CountedSale, RefusesSeatCodesAndUnknownEvents) {
  EXPECT_EQ(shop.hold("ann", {"A1"}).error, "quantity_required");
  EXPECT_EQ(shop.send("ann", HoldRequest{EventId{9}, {}, 1}).status, 404);
}

TEST_P(CountedSale, AWaitingRoomSaysSoldOutOnlyOnceTheLastUnitIsPaidFor) {
  settings.insert(settings.end(), {"design.room=leases", "sale.room_size=2"});
  Session room(settings);
  room.send("ann", QueueRequest{EventId{1}});
  const BookingId booking = ask_for(room, "ann", 5).booking.value().id;
  room.wait(10s);
  EXPECT_EQ(room.send("bob", QueueRequest{EventId{1}}).status, 200);
  room.send("ann", PaymentRequest{booking, std::string(good_card)});
  room.wait(10s);
  EXPECT_EQ(room.send("bob", QueueRequest{EventId{1}}).status, 410);
}

TEST_P(CountedSale, AgreesWithTheSpecificationOnEveryReply) {
  settings.insert(settings.end(), {"buyers.behaviour=in-turn", "buyers.count=3", "sale.seats=3",
                                   "buyers.max_group=2", "faults.enabled=none"});
  EXPECT_GT(coverage_of("default", settings, 15).tickets, 0U);
}

INSTANTIATE_TEST_SUITE_P(Stock, CountedSale,
                         testing::Values("counter", "counter-with-keys", "counter-optimistic",
                                         "pool"),
                         [](const testing::TestParamInfo<std::string>& stock) {
                           std::string name = stock.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

const std::vector<std::string> rush = {"buyers.count=300", "buyers.behaviour=hold",
                                       "sale.seats=100", "faults.enabled=none"};

TEST(CountedRush, TheCounterAndThePoolGrantExactlyTheirStock) {
  for (const std::string name : {"counter", "pool"}) {
    EXPECT_THAT(coverage_of(name, rush, 1).hold_replies,
                testing::ElementsAre(testing::Pair(201, 100), testing::Pair(409, 200)))
        << name;
  }
}

TEST(CountedRush, TheOptimisticCounterReportsItsRetries) {
  const properties::Coverage coverage =
      coverage_of("counter-optimistic", {"buyers.behaviour=hold", "faults.enabled=none"}, 3);
  EXPECT_THAT(coverage.reached, Contains(Key("hold-retry")));
}

TEST(CheckoutKeys, TwoBuyersNeverShareOne) {
  EXPECT_NE(checkout_key("a:b", "c"), checkout_key("a", "b:c"));
}

TEST(CountedDesign, RefusesPartsThatWorkOnNumberedSeats) {
  const std::array<std::array<std::string, 2>, 6> choices = {{{"hold", "redis"},
                                                              {"groups", "piecemeal"},
                                                              {"confirm", "booking-row"},
                                                              {"seat_map", "redis"},
                                                              {"expiry", "delayed-task"},
                                                              {"late_payment", "reclaim"}}};
  for (const auto& choice : choices) {
    const Design design = {{"stock", std::string("pool")}, {choice[0], choice[1]}};
    EXPECT_THAT([&] { const Service service(design); },
                ThrowsMessage<BadDesign>(HasSubstr("design." + choice[0] + "=" + choice[1])));
  }
}

TEST(CountedDesign, RefusesASaleOfNumberedSeats) {
  const Service service(Design{{"stock", std::string("counter")}});
  const NewEvent event{.seat_codes = {"A1"}};
  EXPECT_THAT([&] { service.check_terms(event); },
              ThrowsMessage<BadDesign>(HasSubstr("sale.stock=counted")));
}

}  // namespace
}  // namespace lastseat::impl
