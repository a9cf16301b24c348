#include "tests/properties/history.hpp"

namespace lastseat::properties {
namespace {

class CleanConflict : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("clean-conflict"); }
};

TEST_F(CleanConflict, AServerErrorWithNoFaultBreaksIt) {
  refuse(1, {1}, 409);
  refuse(1, {1}, 0);
  EXPECT_EQ(verdict(), "");
  refuse(2, {1}, 500);
  EXPECT_EQ(verdict(),
            "buyer 2's request to hold A1 was answered 500, with no fault to explain it");
}

TEST_F(CleanConflict, AFaultExplainsErrorsUntilAMinuteAfterItEnds) {
  fault(Fault::pause, 30s);
  wait(90s);
  const Event slow = ask_hold(1, {1});
  wait(1s);
  answer(slow, 503);
  EXPECT_EQ(verdict(), "");
  refuse(2, {1}, 503);
  EXPECT_THAT(verdict(), HasSubstr("no fault to explain it"));
}

TEST_F(CleanConflict, AFaultThatCausesNoErrorsExplainsNone) {
  fault(Fault::duplicate_webhook, 1h);
  fault(Fault::clock_skew, 1h);
  refuse(1, {1}, 500);
  EXPECT_THAT(verdict(), HasSubstr("no fault to explain it"));
}

TEST_F(CleanConflict, ShedLoadExplainsOnlyTheRequestThatWasShed) {
  const Event shed = ask_hold(1, {1});
  const Event other = ask_hold(2, {1});
  add({.kind = Kind::shed, .task = shed.task});
  answer(shed, 503);
  EXPECT_EQ(verdict(), "");
  answer(other, 503);
  EXPECT_THAT(verdict(), HasSubstr("buyer 2's request"));
}

class NoServiceError : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("no-service-error"); }
};

TEST_F(NoServiceError, AnErrorBreaksIt) {
  buy(1, 1);
  EXPECT_EQ(verdict(), "");
  add({.kind = Kind::service_error, .text = "no such booking"});
  EXPECT_EQ(verdict(), "the service failed: no such booking");
}

class OwnLockOnly : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("own-lock-only"); }
};

TEST_F(OwnLockOnly, DeletingASuccessorsLockBreaksIt) {
  add({.kind = Kind::key_claimed, .task = 1, .key = 7});
  add({.kind = Kind::key_deleted, .task = 1, .key = 7});
  add({.kind = Kind::key_claimed, .task = 2, .key = 7});
  add({.kind = Kind::key_claimed, .task = 3, .key = 7});
  EXPECT_EQ(verdict(), "");
  add({.kind = Kind::key_deleted, .task = 2, .key = 7});
  EXPECT_THAT(failure_of("own-lock-only").evidence, ElementsAre(2, 3, 4));
}

TEST_F(OwnLockOnly, AnyoneMayDeleteAKeyThatIsNoLock) {
  add({.kind = Kind::key_claimed, .task = 1, .key = 7});
  add({.kind = Kind::key_written, .task = 1, .key = 7});
  add({.kind = Kind::key_deleted, .task = 2, .key = 7});
  EXPECT_EQ(verdict(), "");
}

TEST_F(OwnLockOnly, ASaleMayEndAKeyThatIsAHoldButARivalMayNot) {
  const Event first = ask_hold(1, {1});
  add({.kind = Kind::key_claimed, .task = first.task, .key = 7});
  add({.kind = Kind::key_deleted, .task = 99, .key = 7});
  EXPECT_EQ(verdict(), "");
  add({.kind = Kind::key_claimed, .task = first.task, .key = 7});
  add({.kind = Kind::key_deleted, .task = ask_hold(2, {1}).task, .key = 7});
  EXPECT_THAT(verdict(), HasSubstr("another had taken"));
}

TEST_F(OwnLockOnly, AFailoverMayBringBackAnEarlierLock) {
  add({.kind = Kind::key_claimed, .task = 1, .key = 7});
  add({.kind = Kind::key_claimed, .task = 2, .key = 7});
  fault(Fault::redis_loss);
  add({.kind = Kind::key_deleted, .task = 1, .key = 7});
  EXPECT_EQ(verdict(), "");
}

class NoDeadlock : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("no-deadlock"); }
};

TEST_F(NoDeadlock, ADeadlockBreaksItButALockTimeOutDoesNot) {
  add({.kind = Kind::lock_wait, .task = 1});
  add({.kind = Kind::statement, .task = 1, .outcome = "55P03"});
  add({.kind = Kind::lock_wait, .task = 2});
  add({.kind = Kind::lock_wait, .task = 3});
  EXPECT_EQ(verdict(), "");
  add({.kind = Kind::statement, .task = 2, .outcome = "40P01"});
  EXPECT_THAT(failure_of("no-deadlock").evidence, ElementsAre(2, 3, 4));
}

class ShortLocks : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("short-locks"); }
};

TEST_F(ShortLocks, CallingTheProviderUnderOnesOwnLockBreaksIt) {
  add({.kind = Kind::statement, .task = 1, .locking = true});
  add({.kind = Kind::provider_called, .task = 2});
  EXPECT_EQ(verdict(), "");
  add({.kind = Kind::provider_called, .task = 1, .text = "confirm"});
  EXPECT_EQ(verdict(), "the provider was called (confirm) while a row lock was held");
}

TEST_F(ShortLocks, AServiceThatShowsNoSqlDoesNotUpholdIt) {
  add({.kind = Kind::provider_called, .task = 1});
  EXPECT_FALSE(exercises("short-locks"));
  add({.kind = Kind::statement, .task = 1});
  add({.kind = Kind::provider_called, .task = 1});
  EXPECT_TRUE(exercises("short-locks"));
}

TEST_F(ShortLocks, EndingOrAbandoningTheTransactionIsEnough) {
  add({.kind = Kind::statement, .task = 1, .locking = true});
  add({.kind = Kind::statement, .task = 1, .locking = false});
  add({.kind = Kind::provider_called, .task = 1});
  add({.kind = Kind::statement, .task = 1, .locking = true});
  add({.kind = Kind::abandoned, .task = 1});
  add({.kind = Kind::provider_called, .task = 1});
  EXPECT_EQ(verdict(), "");
}

TEST_F(ShortLocks, AStatementOnAnotherConnectionFreesNothing) {
  add({.kind = Kind::statement, .task = 1, .locking = true, .key = 7});
  add({.kind = Kind::statement, .task = 1, .locking = false, .key = 8});
  add({.kind = Kind::abandoned, .task = 1, .key = 9});
  add({.kind = Kind::provider_called, .task = 1, .text = "confirm"});
  EXPECT_EQ(verdict(), "the provider was called (confirm) while a row lock was held");
}

class Drains : public testing::Test, public History {
 protected:
  std::string verdict() const { return History::verdict("drains"); }
};

TEST_F(Drains, ARunThatIsStuckBreaksIt) {
  add({.kind = Kind::stuck, .text = "too many events"});
  EXPECT_EQ(verdict(), "the sale never came to rest: too many events");
}

TEST_F(Drains, OnlyAfterTheLastCallMustEveryRequestBeAnswered) {
  refuse(1, {1}, 0);
  last_call();
  EXPECT_EQ(verdict(), "");
  refuse(2, {1}, 0);
  EXPECT_EQ(verdict(), "after every fault had ended, buyer 2's request to hold A1 got no answer");
}

TEST_F(Drains, ALastBuyerLeftWaitingBreaksIt) {
  last_call();
  answer(ask({.route = Route::queue, .buyer = 1}), 200, Standing::waiting);
  answer(ask({.route = Route::queue, .buyer = 1}), 200, Standing::admitted);
  answer(ask({.route = Route::queue, .buyer = 2}), 200, Standing::waiting);
  drain();
  EXPECT_EQ(verdict(), "buyer 2 came when everyone else had gone, and was never let in");
}

TEST_F(Drains, ALastBuyerWhoMeetsTheProvidersRateLimitMustGetThroughLater) {
  last_call();
  const Event limited = ask({.route = Route::pay, .buyer = 1, .booking = 1});
  add({.kind = Kind::shed, .task = limited.task});
  answer(limited, 503);
  const std::vector<Event> before_retry = events;
  answer(ask({.route = Route::pay, .buyer = 1, .booking = 1}), 200);
  drain();
  EXPECT_EQ(verdict(), "");

  events = before_retry;
  drain();
  EXPECT_THAT(verdict(), HasSubstr("to pay for booking 1 never succeeded: it last got 503"));
}

TEST_F(Drains, AMessageThatIsNeverDeliveredBreaksIt) {
  add({.kind = Kind::published, .key = 1});
  add({.kind = Kind::published, .key = 2});
  add({.kind = Kind::delivered, .key = 1});
  last_call();
  drain();
  EXPECT_EQ(verdict(), "1 message never left the broker");
}

}  // namespace
}  // namespace lastseat::properties
