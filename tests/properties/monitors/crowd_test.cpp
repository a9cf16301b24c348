#include "tests/properties/history.hpp"

namespace lastseat::properties {
namespace {

class FreshMap : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("fresh-map"); }
  void show_free(const Seats& seats) {
    Event map = ask({.route = Route::seat_map});
    map.seats = seats;
    answer(map, 200);
  }
};

TEST_F(FreshMap, AHeldSeatMayBeShownFreeOnlyForTheStatedLag) {
  hold(1, {1});
  wait(5s);
  show_free({1, 2, 3, 4});
  EXPECT_EQ(verdict(), "");
  wait(1us);
  show_free({1, 2, 3, 4});
  EXPECT_EQ(verdict(),
            "the seat map showed A1 as free, which it had not been for over 5 s (sale.map_lag)");
}

TEST_F(FreshMap, AReleasedSeatMayBeShownTakenOnlyForTheStatedLag) {
  release(hold(1, {1}));
  wait(5s);
  show_free({2, 3, 4});
  EXPECT_EQ(verdict(), "");
  wait(1us);
  show_free({2, 3, 4});
  EXPECT_THAT(verdict(), HasSubstr("showed A1 as taken"));
}

TEST_F(FreshMap, AnExpiredHoldMustLeaveTheMapUnlessItWasPaidFor) {
  hold(1, {1});
  charge(hold(2, {2}));
  wait(11min);
  show_free({1, 3, 4});
  EXPECT_EQ(verdict(), "");
  show_free({3, 4});
  EXPECT_THAT(verdict(), HasSubstr("showed A1 as taken"));
}

TEST_F(FreshMap, ARequestThatWasNeverAnsweredMayHaveTakenTheSeat) {
  refuse(1, {1}, 0);
  wait(1min);
  show_free({2, 3, 4});
  EXPECT_EQ(verdict(), "");
}

TEST_F(FreshMap, AFaultExcusesTheMap) {
  hold(1, {1});
  fault(Fault::network);
  wait(1min);
  show_free({1, 2, 3, 4});
  EXPECT_EQ(verdict(), "");
}

class FairQueue : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("fair-queue"); }
  void SetUp() override {
    terms.room_size = 1;
    terms.room_lease = 5min;
  }
  Event ask_to_enter(std::uint32_t buyer) { return ask({.route = Route::queue, .buyer = buyer}); }
  void tell(Event request, Standing standing) {
    request.deadline = now() + terms.room_lease;
    answer(request, 200, standing);
  }
  void visit(std::uint32_t buyer, Standing standing) { tell(ask_to_enter(buyer), standing); }
};

TEST_F(FairQueue, AdmittingMoreThanTheRoomHoldsBreaksIt) {
  visit(1, Standing::admitted);
  visit(1, Standing::admitted);
  EXPECT_EQ(verdict(), "");
  visit(2, Standing::admitted);
  EXPECT_EQ(verdict(), "2 buyers were admitted at once, where the room holds 1");
}

TEST_F(FairQueue, APlaceIsFreedByCheckingOutOrByALapse) {
  visit(1, Standing::admitted);
  buy(1, 1);
  visit(2, Standing::admitted);
  wait(5min);
  visit(3, Standing::admitted);
  EXPECT_EQ(verdict(), "");
}

TEST_F(FairQueue, AnAdmissionIsGoodUntilItsLeaseEnds) {
  visit(1, Standing::admitted);
  History later = copy();
  later.wait(5min);
  later.refuse(1, {1}, 403);
  EXPECT_EQ(later.verdict("fair-queue"), "");
  refuse(1, {1}, 403);
  EXPECT_EQ(verdict(), "buyer 1 was turned away while admitted");
}

TEST_F(FairQueue, KeepingAnEarlierVisitorWaitingBreaksIt) {
  visit(1, Standing::waiting);
  visit(2, Standing::admitted);
  EXPECT_EQ(verdict(), "");
  visit(1, Standing::waiting);
  EXPECT_EQ(verdict(),
            "buyer 2 was admitted while buyer 1, who had a place first, was kept waiting");
}

TEST_F(FairQueue, AnAnswerMayDateFromBeforeTheOtherWasAdmitted) {
  visit(1, Standing::waiting);
  const Event slow = ask_to_enter(1);
  visit(2, Standing::admitted);
  tell(slow, Standing::waiting);
  EXPECT_EQ(verdict(), "");
}

TEST_F(FairQueue, VisitorsWhoAskedTogetherMayGoInEitherOrder) {
  const Event first = ask_to_enter(1);
  const Event second = ask_to_enter(2);
  tell(first, Standing::waiting);
  tell(second, Standing::admitted);
  visit(1, Standing::waiting);
  EXPECT_EQ(verdict(), "");
}

TEST_F(FairQueue, APlaceLastsAsLongAsItsAnswerSaysUnlessAnAdmissionWasMissed) {
  Event patient = ask_to_enter(1);
  patient.deadline = 30min;
  answer(patient, 200, Standing::waiting);
  History missed = copy();
  missed.answer(missed.ask({.route = Route::queue, .buyer = 1}), 0);
  for (History* history : {static_cast<History*>(this), &missed}) {
    history->wait(20min);
    history->answer(history->ask({.route = Route::queue, .buyer = 2}), 200, Standing::admitted);
    history->answer(history->ask({.route = Route::queue, .buyer = 1}), 200, Standing::waiting);
  }
  EXPECT_THAT(verdict(), HasSubstr("was kept waiting"));
  EXPECT_EQ(missed.verdict("fair-queue"), "");
}

TEST_F(FairQueue, ALapsedLeaseLosesThePlace) {
  visit(1, Standing::waiting);
  wait(5min);
  visit(2, Standing::admitted);
  visit(1, Standing::waiting);
  visit(1, Standing::waiting);
  EXPECT_EQ(verdict(), "");
}

}  // namespace
}  // namespace lastseat::properties
