#include "tests/properties/history.hpp"

namespace lastseat::properties {
namespace {

class NoDoubleSale : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("no-double-sale"); }
};

TEST_F(NoDoubleSale, TwoOrdersWithTicketsForOneSeatBreakIt) {
  buy(1, 1);
  buy(2, 1);
  EXPECT_EQ(verdict(), "A1 was sold to buyer 1 and to buyer 2");
  EXPECT_THAT(failure_of("no-double-sale").evidence, ElementsAre(1, 5, 7, 11));
}

TEST_F(NoDoubleSale, ATicketSeenAgainAfterItsVoidStaysVoid) {
  const Event ticket = buy(1, 1);
  follow(ticket, Kind::ticket_voided);
  buy(2, 1);
  add(ticket);
  drain();
  EXPECT_EQ(verdict(), "");
}

TEST_F(NoDoubleSale, ATicketBeingRefundedIsExcusedOnlyUntilTheEnd) {
  ask_refund_of(buy(1, 1));
  buy(2, 1);
  EXPECT_EQ(verdict(), "");
  drain();
  EXPECT_EQ(verdict(), "A1 was sold to buyer 1 and to buyer 2");
}

class NoDoubleHold : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("no-double-hold"); }
};

TEST_F(NoDoubleHold, ASecondHoldJustBeforeTheDeadlineBreaksIt) {
  hold(1, {1, 2});
  wait(10min - 1us);
  hold(2, {2, 3});
  EXPECT_EQ(verdict(), "A2 was held for buyer 1 and for buyer 2 at once");
}

TEST_F(NoDoubleHold, ASecondHoldAtTheDeadlineIsFine) {
  hold(1, {1});
  wait(10min);
  hold(2, {1});
  EXPECT_EQ(verdict(), "");
}

TEST_F(NoDoubleHold, ADoubleClickIsOneHold) {
  grant(ask(hold(1, {1})));
  EXPECT_EQ(verdict(), "");
}

TEST_F(NoDoubleHold, GivingASecondBuyerTheSameBookingBreaksIt) {
  Event copy = hold(1, {1});
  copy.buyer = 2;
  grant(ask(copy));
  EXPECT_EQ(verdict(), "A1 was held for buyer 1 and for buyer 2 at once");
}

TEST_F(NoDoubleHold, AHoldEndsWhenItsReleaseIsSent) {
  ask_about(hold(1, {1}), Route::release);
  hold(2, {1});
  EXPECT_EQ(verdict(), "");
}

TEST_F(NoDoubleHold, ADeclineEndsAHoldOnlyWhereTheTermsSaySo) {
  add({.kind = Kind::declined, .booking = hold(1, {1}).booking});
  hold(2, {1});
  EXPECT_THAT(verdict(), HasSubstr("at once"));
  terms.release_on_decline = true;
  EXPECT_EQ(verdict(), "");
}

TEST_F(NoDoubleHold, AnAnswerThatArrivesAfterItsDeadlineHoldsNothingAndHidesNothing) {
  Event slow = ask_hold(1, {1});
  slow.booking = 9;
  slow.deadline = 10min;
  wait(11min);
  hold(2, {1});
  grant(slow);
  EXPECT_EQ(verdict(), "");
  hold(3, {1});
  EXPECT_EQ(verdict(), "A1 was held for buyer 2 and for buyer 3 at once");
}

class NoOversell : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("no-oversell"); }
};

TEST_F(NoOversell, OneTicketBeyondTheCapacityBreaksIt) {
  terms.counted = true;
  for (std::uint32_t buyer = 1; buyer <= 4; ++buyer) add(buy(buyer, 1));
  EXPECT_EQ(verdict(), "");
  buy(5, 1);
  EXPECT_EQ(verdict(), "5 tickets were sold from a stock of 4");
}

TEST_F(NoOversell, AUnitBeingRefundedMayBeSoldAgainIfItsVoidFollows) {
  terms.counted = true;
  terms.seats = 1;
  const Event ticket = buy(1, 1);
  ask_refund_of(ticket);
  buy(2, 1);
  History never_voided = copy();
  follow(ticket, Kind::ticket_voided);
  drain();
  EXPECT_EQ(verdict(), "");
  never_voided.drain();
  EXPECT_EQ(never_voided.verdict("no-oversell"), "2 tickets were sold from a stock of 1");
}

class SaleStands : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("sale-stands"); }
};

TEST_F(SaleStands, AVoidThatNobodyAskedForBreaksIt) {
  follow(buy(1, 1), Kind::ticket_voided);
  EXPECT_EQ(verdict(), "buyer 1's ticket 1 was voided, though the organiser never asked for that");
}

TEST_F(SaleStands, TheOrganiserMayTakeATicketBack) {
  const Event ticket = buy(1, 1);
  ask_refund_of(ticket);
  hold(2, {1});
  follow(ticket, Kind::ticket_voided);
  view(ticket, Standing::refunded);
  EXPECT_EQ(verdict(), "");
}

TEST_F(SaleStands, RefundingOneTicketOfAGroupDoesNotFreeTheOther) {
  const Event order = hold(1, {1, 2});
  ask_refund_of(pay_for(order));
  issue(order, 1);
  hold(2, {1});
  EXPECT_EQ(verdict(), "");
  hold(3, {2});
  EXPECT_EQ(verdict(), "A2 was sold to buyer 1, and then given to buyer 3");
}

TEST_F(SaleStands, CancellingTheEventEndsEverySale) {
  const Event ticket = buy(1, 1);
  ask_cancellation();
  follow(ticket, Kind::ticket_voided);
  EXPECT_EQ(verdict(), "");
}

TEST_F(SaleStands, OnlyAQuestionAskedAfterTheSaleCanContradictIt) {
  const Event order = hold(1, {1});
  const Event early = ask_about(order, Route::booking);
  view(order, Standing::sold);
  answer(early, 200, Standing::held);
  EXPECT_EQ(verdict(), "");
  view(order, Standing::released);
  EXPECT_EQ(verdict(), "buyer 1 was told that booking 1 was sold, and later that it was not");
}

class TicketOnce : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("ticket-once"); }
};

TEST_F(TicketOnce, TheSameTicketMayBeMailedTwiceButNotReissued) {
  const Event order = hold(1, {1});
  add(pay_for(order));
  EXPECT_EQ(verdict(), "");
  issue(order);
  EXPECT_EQ(verdict(), "buyer 1 got ticket 1 and ticket 2, both for A1");
}

TEST_F(TicketOnce, CountedStockGetsOneTicketPerUnit) {
  terms.counted = true;
  const Event order = hold(1, {1, 2});
  pay_for(order);
  issue(order);
  EXPECT_EQ(verdict(), "");
  issue(order);
  EXPECT_EQ(verdict(), "buyer 1 got 3 tickets for 2 units");
}

class AllOrNothing : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("all-or-nothing"); }
};

TEST_F(AllOrNothing, TooFewTicketsBreakItOnlyAtTheEnd) {
  pay_for(hold(1, {1, 2}));
  EXPECT_EQ(verdict(), "");
  drain();
  EXPECT_EQ(verdict(), "buyer 1 held A1 and A2 but got only 1 ticket");
}

TEST_F(AllOrNothing, ARefusedGroupThatKeepsASeatBreaksIt) {
  hold(1, {2});
  refuse(2, {1, 2});
  refuse(3, {2});
  EXPECT_EQ(verdict(), "");
  refuse(3, {1});
  EXPECT_EQ(verdict(), "buyer 2's group was refused, yet it kept A1 from buyer 3");
}

TEST_F(AllOrNothing, AGroupUnderWayMayStandInSomeonesWay) {
  hold(1, {2});
  const Event group = ask_hold(2, {1, 2});
  const Event single = ask_hold(3, {1});
  answer(group, 409);
  answer(single, 409);
  EXPECT_EQ(verdict(), "");
}

class BuyerLimit : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("buyer-limit"); }
};

TEST_F(BuyerLimit, HeldAndOwnedSeatsAddUp) {
  terms.limit = 2;
  buy(1, 1);
  wait(1h);
  hold(1, {2});
  hold(2, {3});
  EXPECT_EQ(verdict(), "");
  hold(1, {4});
  EXPECT_EQ(verdict(), "buyer 1 had 3 seats at once, where the limit is 2");
}

TEST_F(BuyerLimit, AnExpiredHoldCountsAgainOnlyIfLateMoneyWinsItBack) {
  terms.limit = 1;
  const Event first = hold(1, {1});
  wait(10min);
  hold(1, {2});
  EXPECT_EQ(verdict(), "");
  pay_for(first);
  EXPECT_EQ(verdict(), "buyer 1 had 2 seats at once, where the limit is 1");
}

class NoStrandedSeat : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("no-stranded-seat"); }
};

TEST_F(NoStrandedSeat, ASeatThatTheLastBuyersCannotBuyBreaksIt) {
  terms.seats = 2;
  buy(1, 1);
  hold(2, {2});
  last_call();
  refuse(3, {1});
  refuse(4, {2});
  drain();
  EXPECT_EQ(verdict(), "A2 went unsold, yet nobody could buy it");
}

TEST_F(NoStrandedSeat, AHoldIsEnoughOnlyWhereNobodyPays) {
  terms.seats = 1;
  last_call();
  hold(1, {1});
  drain();
  EXPECT_THAT(verdict(), HasSubstr("A1 went unsold"));
  terms.buyers_pay = false;
  EXPECT_EQ(verdict(), "");
}

TEST_F(NoStrandedSeat, AVoidedUnitMustGoOnSaleAgain) {
  terms.counted = true;
  terms.seats = 2;
  follow(buy(1, 1), Kind::ticket_voided);
  last_call();
  buy(2, 1);
  drain();
  EXPECT_EQ(verdict(), "1 unit of 2 went unsold, yet nobody could buy any more");
}

TEST_F(NoStrandedSeat, ACancelledEventSellsNothing) {
  answer(ask_cancellation(), 200);
  last_call();
  drain();
  EXPECT_EQ(verdict(), "");
}

}  // namespace
}  // namespace lastseat::properties
