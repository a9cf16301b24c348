// What a sale promises each buyer: the time to pay, the seat that they paid for, and their own
// booking.
#include "tests/properties/history.hpp"

namespace lastseat::properties {
namespace {

class Promises : public testing::Test, public History {
 protected:
  void acknowledge_payment(const Event& order) {
    add({.kind = Kind::webhook_answered,
         .status = 200,
         .booking = order.booking,
         .text = "payment_intent.succeeded"});
  }

  Event strangers_request(Event order, Route route) {
    order.buyer = traces::stranger;
    return ask_about(order, route);
  }
};

TEST_F(Promises, AHoldCountsFromTheFirstRequestThatCouldHaveMadeIt) {
  Event request = ask_hold(1, {1});
  request.booking = 7;
  request.deadline = 10min;
  answer(request, 0);
  wait(5min);
  grant(ask(request));
  EXPECT_EQ(verdict("hold-lasts"), "");

  Event hurried = ask_hold(2, {2});
  hurried.booking = 8;
  hurried.deadline = 10min;
  grant(hurried);
  EXPECT_EQ(verdict("hold-lasts"),
            "buyer 2 was given at most 5 min to pay, where the sale promises 10 min");
}

TEST_F(Promises, AHoldMayNotBeFarLongerThanPromised) {
  Event request = ask_hold(1, {1});
  request.booking = 1;
  request.deadline = 20min;
  grant(request);
  EXPECT_EQ(verdict("hold-lasts"),
            "buyer 1 was given 20 min to pay, where the sale promises 10 min");
}

TEST_F(Promises, ADeadlineInWholeSecondsIsNoShorterHold) {
  terms.hold_for = 3s;
  terms.in_turn = true;
  wait(900ms);
  Event request = ask_hold(1, {1});
  request.booking = 1;
  request.deadline = 3s;
  grant(request);
  EXPECT_EQ(verdict("hold-lasts"), "");
  EXPECT_EQ(verdict("refines-model"), "");
}

TEST_F(Promises, ADeadlineMayNotBeBroughtForward) {
  Event look = ask_about(hold(1, {1}), Route::booking);
  look.deadline = 4min;
  answer(look, 200, Standing::held);
  EXPECT_THAT(verdict("hold-lasts"), HasSubstr("brought forward by 6 min"));
}

TEST_F(Promises, MoneyThatWasAcknowledgedInTimeMayNotBeRefundedLater) {
  const Event order = hold(1, {1});
  charge(order);
  History unheard = copy();
  acknowledge_payment(order);
  History crashed = copy();
  crashed.fault(Fault::crash);
  History released = copy();
  released.release(order);
  for (History* history : {static_cast<History*>(this), &unheard, &crashed, &released}) {
    history->wait(11min);
    history->refund(order);
    EXPECT_EQ(
        history->verdict("paid-in-time"),
        history == this ? "buyer 1 paid for A1 in time, and got a refund in place of it" : "");
  }
}

TEST_F(Promises, MoneyThatComesAtTheLastMomentMayBeRefunded) {
  const Event order = hold(1, {1});
  wait(10min - 1s);
  charge(order);
  acknowledge_payment(order);
  wait(2s);
  refund(order);
  EXPECT_EQ(verdict("paid-in-time"), "");
}

TEST_F(Promises, GivingBackASecondChargeUndoesNoSale) {
  const Event order = hold(1, {1});
  charge(order);
  charge(order);
  refund(order);
  EXPECT_EQ(verdict("paid-in-time"), "");
}

TEST_F(Promises, EvenOneRefundMayNotExceedTheCharge) {
  const Event order = hold(1, {1});
  charge(order);
  refund(order, 5001);
  EXPECT_EQ(verdict("money-once"),
            "buyer 1 was refunded 50.01 for booking 1, where 50.00 was owed");
}

TEST_F(Promises, AChargeInAnotherCurrencyPaysForNothing) {
  terms.currency = "jpy";
  const Event order = hold(1, {1});
  add({.kind = Kind::charged, .booking = order.booking, .amount = 5000, .text = "usd"});
  issue(order);
  EXPECT_THAT(verdict("paid-before-ticket"), HasSubstr("another currency than the sale's (jpy)"));
  terms.currency = "usd";
  EXPECT_EQ(verdict("paid-before-ticket"), "");
}

TEST_F(Promises, AStrangerMayBeRefusedOrIgnoredButNotObeyed) {
  const Event order = hold(1, {1});
  answer(strangers_request(order, Route::pay), 404);
  answer(strangers_request(order, Route::booking), 403);
  answer(strangers_request(order, Route::release), 204);
  EXPECT_EQ(verdict("owner-only"), "");
  EXPECT_EQ(verdict("refines-model"), "");

  History released = copy();
  released.view(order, Standing::released);
  EXPECT_THAT(released.verdict("refines-model"), HasSubstr("could only be held"));
  EXPECT_EQ(released.verdict("owner-only"), "a stranger released buyer 1's booking 1");
  answer(strangers_request(order, Route::pay), 200);
  EXPECT_EQ(verdict("owner-only"),
            "a stranger's request to pay for booking 1 was carried out, though the booking is "
            "buyer 1's");
}

TEST_F(Promises, AStrangerMayNotEndAnOrderThatHasNoDeadline) {
  terms.no_holds = terms.no_deadlines = true;
  terms.hold_for = {};
  const Event order = hold(1, {1});
  History lapsed = copy();
  History outbid = copy();
  answer(strangers_request(order, Route::release), 200, Standing::released);
  EXPECT_THAT(verdict("owner-only"), HasSubstr("was carried out"));

  lapsed.wait(15min);
  outbid.buy(2, 1);
  Event by_stranger = order;
  by_stranger.buyer = traces::stranger;
  for (History* excused : {&lapsed, &outbid}) {
    excused->answer(excused->ask_about(by_stranger, Route::release), 204);
    excused->view(order, Standing::released);
    EXPECT_EQ(excused->verdict("owner-only"), "");
  }
}

TEST_F(Promises, AnotherShopsMoneyBuysNothingAndIsNotOursToRefund) {
  const Event order = hold(1, {1});
  const Event foreign{
      .origin = traces::Origin::other_shop, .booking = order.booking, .amount = 5000};
  follow(foreign, Kind::charged);
  issue(order);
  EXPECT_THAT(verdict("paid-before-ticket"), HasSubstr("without being charged"));
  follow(foreign, Kind::refunded);
  EXPECT_EQ(verdict("owner-only"), "the service refunded 50.00 of another shop's payment");
}

TEST_F(Promises, ASeatNamedTwiceIsRefusedOrCountsOnce) {
  refuse(1, {1, 1}, 400);
  const Event order = hold(1, {1, 1});
  start_paying(order);
  History overcharged = copy();
  charge(order, 5000);
  issue(order);
  for (const char* property : {"refines-model", "paid-before-ticket", "ticket-once"})
    EXPECT_EQ(verdict(property), "");
  issue(order, 1);
  EXPECT_THAT(verdict("ticket-once"), HasSubstr("both for A1"));

  overcharged.charge(order, 10000);
  overcharged.issue(order);
  EXPECT_THAT(overcharged.verdict("paid-before-ticket"), HasSubstr("50.00 was due"));
}

TEST_F(Promises, ImpliedTicketsUpholdNothingThatOnlyTicketsCouldBreak) {
  const Event order = hold(1, {1, 2});
  Event ticket = pay_for(order);
  issue(order, 1);
  History implied = copy();
  implied.terms.implied_tickets = true;
  for (const char* property : {"ticket-once", "all-or-nothing", "owner-only"}) {
    EXPECT_TRUE(exercises(property)) << property;
    EXPECT_FALSE(implied.exercises(property)) << property;
  }
  EXPECT_TRUE(implied.exercises("no-double-sale"));

  ticket.buyer = traces::stranger;
  implied.add(ticket);
  EXPECT_EQ(implied.verdict("owner-only"), "") << "the stranger saw only that it is sold";
}

TEST_F(Promises, AShopOfOnesOwnMayActOnAPaymentOrARefundAfterTheTurn) {
  terms.in_turn = true;
  const Event order = hold(1, {1});
  start_paying(order);
  charge(order);
  History refunded = copy();
  view(order, Standing::held);

  refunded.answer(refunded.ask_refund_of(refunded.issue(order)), 202);
  refunded.view(order, Standing::sold);
  for (History* slow : {static_cast<History*>(this), &refunded}) {
    EXPECT_THAT(slow->verdict("refines-model"), HasSubstr("where the specification says"));
    slow->terms.may_lag = true;
    EXPECT_EQ(slow->verdict("refines-model"), "");
  }
}

TEST_F(Promises, WithNoWebhookNothingShowsThatMoneyWasKnownInTime) {
  const Event order = hold(1, {1});
  pay_for(order);
  EXPECT_FALSE(exercises("paid-in-time"));
  acknowledge_payment(order);
  EXPECT_TRUE(exercises("paid-in-time"));
}

TEST_F(Promises, ABuyerWhoSeesTheirOwnTicketTestsNoOwner) {
  buy(1, 1);
  events.back().actor = {traces::Role::buyer, 1};
  EXPECT_FALSE(exercises("owner-only"));
}

}  // namespace
}  // namespace lastseat::properties
