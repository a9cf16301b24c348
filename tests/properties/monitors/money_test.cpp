#include "tests/properties/history.hpp"

namespace lastseat::properties {
namespace {

class PaidBeforeTicket : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("paid-before-ticket"); }
};

TEST_F(PaidBeforeTicket, ATicketWithoutAChargeBreaksIt) {
  buy(1, 1);
  EXPECT_EQ(verdict(), "");
  issue(hold(2, {2}));
  EXPECT_EQ(verdict(), "buyer 2 got ticket 2 without being charged");
}

TEST_F(PaidBeforeTicket, AChargeForHalfAGroupBreaksIt) {
  const Event order = hold(1, {1, 2});
  charge(order, 5000);
  issue(order);
  EXPECT_EQ(verdict(), "buyer 1 got ticket 1 after a charge of 50.00, where 100.00 was due");
}

class MoneyOnce : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("money-once"); }
};

TEST_F(MoneyOnce, ASecondChargeBreaksItButNotASecondReportOfTheFirst) {
  const Event order = hold(1, {1});
  charge(order);
  add(events.back());
  EXPECT_EQ(verdict(), "");
  charge(order);
  EXPECT_EQ(verdict(), "buyer 1 was charged twice for booking 1");
}

TEST_F(MoneyOnce, RefundingOneTicketOfTwoTwiceBreaksIt) {
  const Event order = hold(1, {1, 2});
  ask_refund_of(pay_for(order));
  refund(order);
  EXPECT_EQ(verdict(), "");
  refund(order);
  EXPECT_EQ(verdict(), "buyer 1 was refunded 100.00 for booking 1, where 50.00 was owed");
}

TEST_F(MoneyOnce, EachTicketOfAGroupMayBeRefunded) {
  const Event order = hold(1, {1, 2});
  ask_refund_of(pay_for(order));
  ask_refund_of(issue(order, 1));
  refund(order);
  refund(order);
  EXPECT_EQ(verdict(), "");
}

TEST_F(MoneyOnce, ARefundThatFailedMayBeMadeAgain) {
  const Event order = hold(1, {1});
  charge(order);
  follow(refund(order), Kind::refund_failed);
  refund(order);
  EXPECT_EQ(verdict(), "");
}

class MoneySettled : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("money-settled"); }
};

TEST_F(MoneySettled, AChargeWithNothingToShowBreaksItOnlyAtTheEnd) {
  charge(hold(1, {1}));
  EXPECT_EQ(verdict(), "");
  drain();
  EXPECT_EQ(verdict(), "buyer 1 paid 50.00 for booking 1, and has neither a ticket nor a refund");
}

TEST_F(MoneySettled, TicketsAndRefundsMayShareACharge) {
  const Event order = hold(1, {1, 2});
  follow(pay_for(order), Kind::ticket_voided);
  issue(order, 1);
  refund(order);
  drain();
  EXPECT_EQ(verdict(), "");
}

TEST_F(MoneySettled, KeepingBothTheTicketAndTheMoneyBreaksIt) {
  refund(buy(1, 1));
  drain();
  EXPECT_EQ(verdict(), "buyer 1 paid 50.00 for booking 1, and has 1 valid ticket and 50.00 back");
}

TEST_F(MoneySettled, AFailedRefundNeedsAnAlert) {
  const Event order = hold(1, {1});
  charge(order);
  follow(refund(order), Kind::refund_failed);
  History silent = copy();
  add({.kind = Kind::alerted, .booking = order.booking});
  drain();
  EXPECT_EQ(verdict(), "");
  silent.drain();
  EXPECT_THAT(silent.verdict("money-settled"), HasSubstr("without anyone being alerted"));
}

TEST_F(MoneySettled, AnAlertIsNoSubstituteForARefund) {
  const Event order = hold(1, {1});
  charge(order);
  add({.kind = Kind::alerted, .booking = order.booking});
  drain();
  EXPECT_THAT(verdict(), HasSubstr("neither a ticket nor a refund"));
}

TEST_F(MoneySettled, ACancelledEventMustRefundEveryone) {
  buy(1, 1);
  answer(ask_cancellation(), 202);
  drain();
  EXPECT_THAT(verdict(), HasSubstr("still has ticket 1 though the organiser cancelled the event"));
}

}  // namespace
}  // namespace lastseat::properties
