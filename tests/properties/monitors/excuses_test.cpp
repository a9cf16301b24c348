// Each excuse reaches only what could really have caused the thing that it excuses.
#include "tests/properties/history.hpp"

namespace lastseat::properties {
namespace {

class Excuses : public testing::Test, public History {
 protected:
  void provider_fails_for(const Event& order) {
    add({.kind = Kind::fault, .fault = Fault::provider_error, .booking = order.booking});
  }

  void shed(Event request) {
    request.text = "overloaded";
    answer(std::move(request), 503);
  }
};

TEST_F(Excuses, ARefusedReleaseLeavesTheHoldRunning) {
  const Event first = hold(1, {1});
  History unanswered = copy();
  answer(ask_about(first, Route::release), 429);
  hold(2, {1});
  EXPECT_EQ(verdict("no-double-hold"), "A1 was held for buyer 1 and for buyer 2 at once");

  unanswered.answer(unanswered.ask_about(first, Route::release), 0);
  unanswered.hold(2, {1});
  EXPECT_EQ(unanswered.verdict("no-double-hold"), "");
}

TEST_F(Excuses, AReleaseThatIsRefusedOnlyAfterTheSeatWasGivenAwayExcusesNothing) {
  const Event release = ask_about(hold(1, {1}), Route::release);
  hold(2, {1});
  EXPECT_EQ(verdict("no-double-hold"), "");
  answer(release, 429);
  EXPECT_THAT(verdict("no-double-hold"), HasSubstr("at once"));
  EXPECT_THAT(verdict("refines-model"), HasSubstr("A1 while"));
}

TEST_F(Excuses, ARefusedCancellationExcusesNothingThatHappenedWhileItWasOpen) {
  terms.counted = true;
  terms.limit = 3;
  const Event cancel = ask_cancellation();
  hold(1, {1, 2, 3});
  hold(1, {4, 5});
  EXPECT_EQ(verdict("refines-model"), "");
  answer(cancel, 401);
  EXPECT_THAT(verdict("refines-model"), HasSubstr("5 units were held or sold, of a stock of 4"));
  EXPECT_THAT(verdict("buyer-limit"), HasSubstr("5 units at once"));
}

TEST_F(Excuses, ARefusedRefundLeavesTheTicketFirm) {
  const Event ticket = buy(1, 1);
  answer(ask_refund_of(ticket), 403);
  follow(ticket, Kind::ticket_voided);
  EXPECT_THAT(verdict("sale-stands"), HasSubstr("the organiser never asked"));
}

TEST_F(Excuses, AStrangersReleaseExcusesNothing) {
  Event order = hold(1, {1});
  order.buyer = traces::stranger;
  answer(ask_about(order, Route::release), 200);
  hold(2, {1});
  EXPECT_THAT(verdict("no-double-hold"), HasSubstr("at once"));
}

TEST_F(Excuses, AProvidersErrorReachesOnlyItsOwnBooking) {
  const Event troubled = hold(1, {1});
  const Event other = hold(2, {2});
  provider_fails_for(troubled);
  answer(ask_about(troubled, Route::pay), 503);
  EXPECT_EQ(verdict("clean-conflict"), "");

  for (const Event& request : {Event{.route = Route::pay, .buyer = 2, .booking = other.booking},
                               Event{.route = Route::seat_map, .buyer = 1},
                               Event{.route = Route::hold, .buyer = 3, .seats = {1}}}) {
    History history = copy();
    history.answer(history.ask(request), 500);
    EXPECT_THAT(history.verdict("clean-conflict"), HasSubstr("no fault to explain it"));
  }
  refuse(3, {3});
  EXPECT_THAT(verdict("refines-model"), HasSubstr("nothing could have been in its way"));
}

TEST_F(Excuses, AProvidersErrorMayFailTheTakeoverOfALapsedHold) {
  const Event lapsed = hold(1, {1});
  wait(11min);
  const Event takeover = ask_hold(2, {1});
  provider_fails_for(lapsed);
  answer(takeover, 503);
  EXPECT_EQ(verdict("clean-conflict"), "");
}

TEST_F(Excuses, TroubleBetweenABuyerAndTheShopExplainsNoServerError) {
  const Event request = ask_hold(1, {1});
  add({.kind = Kind::fault, .task = request.task, .fault = Fault::network});
  answer(request, 500);
  EXPECT_THAT(verdict("clean-conflict"), HasSubstr("no fault to explain it"));
}

TEST_F(Excuses, OverloadedNeedsOtherWork) {
  const Event rival = ask_hold(1, {1});
  shed(ask_hold(2, {1}));
  grant(rival);
  EXPECT_EQ(verdict("clean-conflict"), "");
  wait(1s);
  shed(ask_hold(2, {1}));
  EXPECT_THAT(verdict("clean-conflict"), HasSubstr("no load or fault to explain it"));
}

TEST_F(Excuses, AnAlertFromBeforeARefundFailedTellsNobodyOfIt) {
  const Event order = hold(1, {1});
  wait(11min);
  charge(order);
  add({.kind = Kind::alerted, .booking = order.booking});
  follow(refund(order), Kind::refund_failed);
  History told = copy();
  drain();
  EXPECT_THAT(verdict("money-settled"), HasSubstr("without anyone being alerted"));
  told.add({.kind = Kind::alerted, .booking = order.booking});
  told.drain();
  EXPECT_EQ(told.verdict("money-settled"), "");
}

TEST_F(Excuses, TheMapIsJudgedAgainOnceAFaultIsOver) {
  const auto show_all_but_the_first = [](History& history) {
    Event map = history.ask({.route = Route::seat_map, .buyer = 2});
    map.seats = {2, 3, 4};
    history.answer(map, 200);
  };
  release(hold(1, {1}));
  fault(Fault::crash);
  wait(30s);
  show_all_but_the_first(*this);
  EXPECT_EQ(verdict("fresh-map"), "");
  wait(1min);
  show_all_but_the_first(*this);
  EXPECT_THAT(verdict("fresh-map"), HasSubstr("showed A1 as taken"));
}

TEST_F(Excuses, ASeatWhoseMoneyWentBackIsFreeOnTheMapByTheLastCall) {
  const Event order = hold(1, {1});
  wait(11min);
  charge(order);
  refund(order);
  last_call();
  wait(6s);
  Event map = ask({.route = Route::seat_map, .buyer = 2});
  map.seats = {2, 3, 4};
  answer(map, 200);
  EXPECT_THAT(verdict("fresh-map"), HasSubstr("showed A1 as taken"));
}

}  // namespace
}  // namespace lastseat::properties
