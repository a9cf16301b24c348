#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "tests/impl/service/session.hpp"

namespace lastseat::impl {

namespace {

using namespace std::chrono_literals;
using traces::Kind;

TEST(Routes, AHoldLastsTenMinutesAndThenGoesToTheNextBuyer) {
  Session shop;
  const Response first = shop.hold("ann", {"A1"});
  ASSERT_EQ(first.status, 201);
  shop.wait(9min + 59s);
  EXPECT_EQ(shop.hold("bob", {"A1"}).status, 409);
  shop.wait(1s);
  EXPECT_EQ(shop.hold("bob", {"A1"}).status, 201);
  EXPECT_EQ(shop.send("ann", BookingRequest{first.booking->id}).booking->status,
            BookingStatus::released);
  EXPECT_EQ(shop.send("ann", PaymentRequest{first.booking->id}).status, 409);
}

TEST(Routes, AskingForATakenSeatCostsOneStatement) {
  for (const std::string strategy : {"atomic", "for-update", "version", "redis", "queued"}) {
    Session shop({"design.hold=" + strategy});
    shop.hold("ann", {"A1"});
    EXPECT_EQ(shop.hold("bob", {"A1"}, "key").status, 409) << strategy;
    EXPECT_EQ(shop.statements(), 1) << strategy;
  }
}

TEST(Routes, AnIdempotencyKeyNamesOneBookingOfOneBuyer) {
  Session shop;
  const BookingId booking = shop.hold("ann", {"A1"}, "key").booking->id;
  const Response again = shop.hold("ann", {"A1"}, "key");
  EXPECT_EQ(again.status, 201);
  EXPECT_EQ(again.booking->id, booking);
  EXPECT_EQ(shop.hold("ann", {"A2"}, "key").status, 422);
  EXPECT_NE(shop.hold("bob", {"A2"}, "key").booking->id, booking);

  shop.send("ann", ReleaseRequest{booking});
  const Response late = shop.hold("ann", {"A1"}, "key");
  EXPECT_EQ(late.status, 409);
  EXPECT_EQ(late.booking->status, BookingStatus::released);
}

TEST(Routes, MalformedRequestsAreRefusedBeforeTheDatabase) {
  const auto hold = [](std::vector<std::string> seats, std::int64_t quantity = 0) {
    return HoldRequest{EventId{1}, std::move(seats), quantity};
  };
  const std::vector<std::pair<Request, std::string>> cases = {
      {{"", "", hold({"A1"})}, "user_required"},
      {{"Ren\xe9", "", hold({"A1"})}, "bad_user"},
      {{"\xed\xa0\x80", "", hold({"A1"})}, "bad_user"},
      {{std::string("a\0b", 3), "", hold({"A1"})}, "bad_user"},
      {{"ann", std::string(256, 'k'), hold({"A1"})}, "bad_idempotency_key"},
      {{"ann", "", hold({})}, "seats_or_quantity_required"},
      {{"ann", "", hold({"A1"}, 1)}, "seats_or_quantity_required"},
      {{"ann", "", hold({}, -1)}, "bad_quantity"},
      {{"ann", "", hold({}, 2)}, "seat_codes_required"},
      {{"ann", "", hold({"A1", "A2", "A1"})}, "repeated_seat"},
      {{"ann", "", hold({""})}, "bad_seat_code"},
      {{"ann", "", hold(std::vector<std::string>(101, "A1"))}, "too_many_seats"},
      {{"", "", NewEvent{.seat_codes = {"B1"}, .price = Money{0}}}, "bad_price"},
      {{"", "", NewEvent{.seat_codes = {"B1"}, .hold_for = -1s}}, "bad_hold_for"},
      {{"", "", NewEvent{.capacity = 5}}, "terms_not_supported"},
      {{"", "", NewEvent{.seat_codes = {"B1"}, .room_size = 5}}, "terms_not_supported"},
  };
  Session shop;
  for (const auto& [request, error] : cases) {
    const Response response = shop.send(request);
    EXPECT_EQ(response.status, 400) << error;
    EXPECT_EQ(response.error, error);
    EXPECT_EQ(shop.statements(), 0) << error;
  }
  EXPECT_EQ(shop.hold("René O'Neil 🎫", {"A1"}).status, 201);
}

TEST(Routes, WhatIsUnknownOrSomebodyElsesIsNotFound) {
  Session shop;
  EXPECT_EQ(shop.hold("ann", {"A1", "Z9"}).status, 404);
  EXPECT_EQ(shop.send("ann", HoldRequest{EventId{2}, {"A1"}}).status, 404);
  EXPECT_EQ(shop.send("", SeatMapRequest{EventId{2}}).status, 404);
  EXPECT_EQ(shop.send("", CancelEventRequest{EventId{2}}).status, 404);
  EXPECT_EQ(shop.send("", RefundTicketRequest{TicketId{1}}).status, 404);

  const BookingId booking = shop.hold("ann", {"A1"}).booking.value().id;
  EXPECT_EQ(shop.send("bob", BookingRequest{booking}).status, 404);
  EXPECT_EQ(shop.send("bob", ReleaseRequest{booking}).status, 404);
  EXPECT_EQ(shop.send("bob", PaymentRequest{booking}).status, 404);
  EXPECT_EQ(shop.send("bob", ReturnRequest{booking}).status, 404);
  EXPECT_EQ(shop.send("ann", BookingRequest{booking}).booking->status, BookingStatus::held);
}

TEST(Routes, ANewEventTakesTheNextFreeId) {
  Session shop;
  EXPECT_EQ(shop.send("", NewEvent{EventId{1}, {"B1"}}).status, 409);
  EXPECT_EQ(shop.send("", NewEvent{.seat_codes = {"B1"}}).event, EventId{2});
  EXPECT_EQ(shop.send("ann", HoldRequest{EventId{2}, {"B1"}}).status, 201);
}

TEST(Routes, AGroupThatLosesOneSeatKeepsNone) {
  Session shop;
  shop.hold("ann", {"A2"});
  EXPECT_EQ(shop.hold("bob", {"A1", "A2"}).status, 409);
  const std::vector<SeatView> map = shop.send("", SeatMapRequest{EventId{1}}).seats;
  ASSERT_EQ(map.size(), 4U);
  EXPECT_TRUE(map[0].available);
  EXPECT_FALSE(map[1].available);
}

TEST(Routes, TheLimitCountsWhatIsHeldAndOwned) {
  Session shop({"sale.limit=2"});
  shop.buy("ann", {"A1"});
  const BookingId second = shop.hold("ann", {"A2"}).booking.value().id;
  EXPECT_EQ(shop.hold("ann", {"A3"}).status, 409);
  shop.send("ann", ReleaseRequest{second});
  EXPECT_EQ(shop.hold("ann", {"A3"}).status, 201);
}

TEST(Routes, ADeclineKeepsOrReleasesTheHoldAsTheTermsSay) {
  for (const auto& [terms, retry] : {std::pair{"keep", 200}, std::pair{"release", 409}}) {
    Session shop({std::string("sale.on_decline=") + terms});
    const BookingId booking = shop.hold("ann", {"A1"}).booking->id;
    EXPECT_EQ(shop.send("ann", PaymentRequest{booking, std::string(declined_card)}).status, 402);
    EXPECT_EQ(shop.send("ann", PaymentRequest{booking, std::string(good_card)}).status, retry);
  }
}

TEST(Routes, ASoldBookingCannotBeReleased) {
  Session shop;
  const BookingView sold = shop.buy("ann", {"A2", "A1"});
  EXPECT_EQ(sold.status, BookingStatus::sold);
  EXPECT_EQ(sold.tickets.size(), 2U);
  EXPECT_EQ(shop.send("ann", ReleaseRequest{sold.id}).status, 409);
}

TEST(Routes, AnotherApplicationsPaymentSellsNothingAndAlertsNobody) {
  Session shop;
  const BookingId booking = shop.hold("ann", {"A1"}).booking->id;
  const Payment stray{"pi_stray", booking, Money{5000}, PaymentStatus::succeeded};
  EXPECT_EQ(shop.send("", Webhook{.id = "evt_1", .payment = stray}).status, 200);
  EXPECT_EQ(shop.count(Kind::ticket_issued), 0);
  EXPECT_EQ(shop.count(Kind::alerted), 0);
}

TEST(Routes, RefundingATicketTwicePaysOnceAndPutsItsSeatOnSale) {
  Session shop;
  const BookingView sold = shop.buy("ann", {"A1", "A2"});
  EXPECT_EQ(shop.send("", RefundTicketRequest{sold.tickets.at(0).id}).status, 200);
  EXPECT_EQ(shop.send("", RefundTicketRequest{sold.tickets.at(0).id}).status, 200);
  EXPECT_EQ(shop.hold("bob", {"A1"}).status, 201);
  EXPECT_EQ(shop.hold("bob", {"A2"}).status, 409);
  EXPECT_EQ(shop.count(Kind::refunded), 1);
}

TEST(Routes, CancellingRefundsEveryTicketWithinTheProvidersRateLimit) {
  Session shop({"cluster.provider_rate=2"});
  const BookingView sold = shop.buy("ann", {"A1", "A2", "A3"});
  EXPECT_EQ(shop.send("", CancelEventRequest{EventId{1}}).status, 202);
  EXPECT_EQ(shop.hold("bob", {"A4"}).error, "event_cancelled");
  shop.wait(5s);
  EXPECT_EQ(shop.send("ann", BookingRequest{sold.id}).booking->status, BookingStatus::refunded);
  EXPECT_GT(shop.count(Kind::shed), 0);
  EXPECT_EQ(shop.count(Kind::refunded), 3);
}

}  // namespace

}  // namespace lastseat::impl
