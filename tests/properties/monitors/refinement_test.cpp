#include "tests/properties/history.hpp"

namespace lastseat::properties {
namespace {

class RefinesModel : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("refines-model"); }
};

TEST_F(RefinesModel, RefusingASeatThatNobodyWantedBreaksIt) {
  hold(1, {1});
  refuse(2, {1, 2});
  EXPECT_EQ(verdict(), "");
  refuse(3, {2});
  EXPECT_EQ(verdict(),
            "buyer 3's request to hold A2 was refused with 409, though nothing could have been in "
            "its way");
}

TEST_F(RefinesModel, ARivalThatCameAndWentMeanwhileExplainsARefusal) {
  const Event slow = ask_hold(1, {1});
  release(hold(2, {1}));
  answer(slow, 409);
  EXPECT_EQ(verdict(), "");
  refuse(3, {1});
  EXPECT_THAT(verdict(), HasSubstr("nothing could have been in its way"));
}

TEST_F(RefinesModel, ARequestInDoubtExplainsRefusalsUntilTheLastCall) {
  refuse(1, {1}, 0);
  wait(30min);
  refuse(2, {1});
  EXPECT_EQ(verdict(), "");
  last_call();
  refuse(3, {1});
  EXPECT_THAT(verdict(), HasSubstr("nothing could have been in its way"));
}

TEST_F(RefinesModel, ARequestThatWasShedExplainsNothing) {
  Event shed = ask_hold(1, {1});
  shed.text = "overloaded";
  answer(shed, 503);
  refuse(2, {1});
  EXPECT_THAT(verdict(), HasSubstr("nothing could have been in its way"));
}

TEST_F(RefinesModel, ALockLeftByAFaultExplainsARefusal) {
  fault(Fault::crash, 10s);
  wait(1min);
  refuse(1, {1});
  wait(1min);
  refuse(2, {1});
  EXPECT_EQ(verdict(), "");
  refuse(2, {2});
  EXPECT_THAT(verdict(), HasSubstr("hold A2 was refused"));
}

TEST_F(RefinesModel, LateMoneyMayWinAReleasedSeatBack) {
  const Event order = hold(1, {1});
  start_paying(order);
  release(order);
  charge(order);
  refuse(2, {1});
  issue(order);
  view(order, Standing::sold);
  EXPECT_EQ(verdict(), "");
}

TEST_F(RefinesModel, CountedStockIsRefusedOnlyWhenTooLittleMayBeLeft) {
  terms.counted = true;
  hold(1, {1, 2});
  refuse(2, {1}, 500);
  wait(2min);
  refuse(3, {1, 2});
  EXPECT_EQ(verdict(), "");
  refuse(4, {1});
  EXPECT_THAT(verdict(), HasSubstr("hold 1 unit was refused"));
}

TEST_F(RefinesModel, AfterTheLastCallOnlySoldUnitsCount) {
  terms.counted = true;
  terms.seats = 2;
  buy(1, 1);
  hold(2, {1});
  last_call();
  refuse(3, {1, 2});
  EXPECT_EQ(verdict(), "");
  refuse(4, {1});
  EXPECT_THAT(verdict(), HasSubstr("hold 1 unit was refused"));
}

TEST_F(RefinesModel, TheBuyersOwnLimitExplainsARefusal) {
  terms.limit = 2;
  hold(1, {1});
  refuse(1, {2, 3});
  EXPECT_EQ(verdict(), "");
  refuse(1, {4});
  EXPECT_THAT(verdict(), HasSubstr("hold A4 was refused"));
}

TEST_F(RefinesModel, OnlyAWaitingRoomMayTurnPeopleAway) {
  refuse(1, {1}, 403);
  EXPECT_THAT(verdict(), HasSubstr("403, for no known reason"));
  terms.room_size = 1;
  EXPECT_EQ(verdict(), "");
}

TEST_F(RefinesModel, TheWaitingRoomMayNotSaySoldOutTooSoon) {
  terms.room_size = 1;
  hold(1, {1, 2, 3});
  answer(ask({.route = Route::queue, .buyer = 2}), 410);
  EXPECT_THAT(verdict(), HasSubstr("before all of the stock was asked for"));
}

TEST_F(RefinesModel, HoldingASoldSeatBreaksIt) {
  buy(1, 1);
  wait(1h);
  hold(2, {1});
  EXPECT_EQ(verdict(), "buyer 2 got a hold on A1 while buyer 1 owned it");
}

TEST_F(RefinesModel, HonouringLateMoneyForASeatThatIsHeldBreaksIt) {
  const Event late = hold(1, {1});
  start_paying(late);
  wait(11min);
  hold(2, {1});
  charge(late);
  issue(late);
  EXPECT_EQ(verdict(), "buyer 1 got a ticket for A1 while buyer 2 held it");
}

TEST_F(RefinesModel, ATicketForAnotherSeatBreaksIt) {
  Event order = hold(1, {1});
  order.seats = {2};
  pay_for(order);
  EXPECT_EQ(verdict(), "buyer 1 held A1 but got a ticket for A2");
}

TEST_F(RefinesModel, HoldingMoreUnitsThanThereAreBreaksIt) {
  terms.counted = true;
  hold(1, {1, 2, 3});
  wait(10min);
  release(hold(2, {1, 2, 3}));
  hold(3, {1, 2, 3});
  EXPECT_EQ(verdict(), "");
  hold(4, {1, 2});
  EXPECT_EQ(verdict(), "with buyer 4's, 5 units were held or sold, of a stock of 4");
}

TEST_F(RefinesModel, AHoldMayNotEndWithoutACause) {
  const Event order = hold(1, {1});
  view(order, Standing::released);
  EXPECT_THAT(verdict(), HasSubstr("but the booking could only be held"));
}

TEST_F(RefinesModel, AHoldThatHasEndedNeverComesBack) {
  const Event order = hold(1, {1});
  const Event slow = ask_about(order, Route::booking);
  release(order);
  answer(slow, 200, Standing::held);
  EXPECT_EQ(verdict(), "");
  view(order, Standing::held);
  EXPECT_THAT(verdict(), HasSubstr("but the booking could only be released"));
}

TEST_F(RefinesModel, AnUnansweredReleaseMayTakeEffectLaterOrNever) {
  const Event order = hold(1, {1});
  answer(ask_about(order, Route::release), 0);
  view(order, Standing::held);
  view(order, Standing::released);
  EXPECT_EQ(verdict(), "");
}

TEST_F(RefinesModel, NothingIsSoldWithoutACharge) {
  const Event order = hold(1, {1});
  start_paying(order);
  view(order, Standing::sold);
  EXPECT_THAT(verdict(), HasSubstr("but the booking could only be held"));
}

TEST_F(RefinesModel, MoneyThatWasTurnedDownIsNotHonoured) {
  const Event order = hold(1, {1});
  start_paying(order);
  wait(11min);
  charge(order);
  view(order, Standing::refunded);
  EXPECT_EQ(verdict(), "");
  issue(order);
  EXPECT_EQ(verdict(), "buyer 1 got ticket 1, but booking 1 could only be refunded");
}

TEST_F(RefinesModel, APaymentCannotStartAfterTheRelease) {
  const Event order = hold(1, {1});
  release(order);
  start_paying(order);
  EXPECT_THAT(verdict(), HasSubstr("to pay for booking 1 was answered 200"));
}

TEST_F(RefinesModel, AReleaseIsRefusedOnlyOnceTheHoldIsOver) {
  answer(ask_about(buy(1, 1), Route::release), 409);
  EXPECT_EQ(verdict(), "");
  const Event lapsed = hold(2, {2});
  wait(10min);
  answer(ask_about(lapsed, Route::release), 409);
  EXPECT_EQ(verdict(), "");
  answer(ask_about(hold(2, {2}), Route::release), 409);
  EXPECT_THAT(verdict(), HasSubstr("to release booking 3 was answered 409"));
}

TEST_F(RefinesModel, OneIdempotencyKeyMakesOneBooking) {
  terms.counted = true;
  const Event request = ask_hold(1, {1});
  grant(request);
  grant(ask(request));
  EXPECT_THAT(verdict(), HasSubstr("one idempotency key, and made booking 1 and booking 2"));
}

TEST_F(RefinesModel, ABookingIsGivenAgainOnlyForTheSameRequest) {
  Event request = hold(1, {1});
  grant(ask(request));
  EXPECT_EQ(verdict(), "");
  request.seats = {2};
  grant(ask(request));
  EXPECT_THAT(verdict(), HasSubstr("hold A2 was given booking 1, which is buyer 1's for A1"));
}

TEST_F(RefinesModel, ASuccessMustNameItsBooking) {
  answer(ask_hold(1, {1}), 201);
  EXPECT_THAT(verdict(), HasSubstr("where a new hold needs 201 and a booking"));
}

TEST_F(RefinesModel, NoHoldBeginsAfterTheEventIsCancelled) {
  const Event early = ask_hold(1, {1});
  answer(ask_cancellation(), 200);
  grant(early);
  refuse(2, {2}, 410);
  EXPECT_EQ(verdict(), "");
  hold(3, {3});
  EXPECT_THAT(verdict(), HasSubstr("granted after the event was cancelled"));
}

TEST_F(RefinesModel, BuyersWhoTakeTurnsMustFindAnExpiredHoldFree) {
  hold(1, {1});
  wait(10min);
  refuse(2, {1});
  EXPECT_EQ(verdict(), "");
  terms.in_turn = true;
  EXPECT_THAT(verdict(), HasSubstr("where the specification says that it must be granted"));
}

TEST_F(RefinesModel, AShopMaySayOnlyWhetherABookingIsSold) {
  terms.in_turn = true;
  const Event order = hold(1, {1});
  view(order, Standing::unsaid);
  EXPECT_EQ(verdict(), "");
  charge(order);
  view(order, Standing::unsaid);
  EXPECT_THAT(verdict(), HasSubstr("where the specification says sold"));
}

TEST_F(RefinesModel, BuyersWhoTakeTurnsMustSeeTheirPaymentTakeEffect) {
  terms.in_turn = true;
  const Event order = hold(1, {1});
  start_paying(order);
  charge(order);
  History faulty = copy();
  view(order, Standing::held);
  EXPECT_THAT(verdict(), HasSubstr("answered 200 (held), where the specification says sold"));
  faulty.fault(Fault::lost_webhook);
  faulty.view(order, Standing::held);
  EXPECT_EQ(faulty.verdict("refines-model"), "");
}

}  // namespace
}  // namespace lastseat::properties
