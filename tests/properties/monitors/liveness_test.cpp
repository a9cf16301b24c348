// Refusing everything is safe, so once faults have stopped things must also work.
#include "tests/properties/history.hpp"

namespace lastseat::properties {
namespace {

class Liveness : public testing::Test, public History {
 protected:
  void deliver(int status, traces::Origin origin = traces::Origin::own) {
    add({.kind = Kind::webhook_answered,
         .origin = origin,
         .status = status,
         .key = 9,
         .booking = 1});
  }

  std::string verdict_at_the_end(const std::string& property) const {
    History ended = copy();
    ended.drain();
    return ended.verdict(property);
  }
};

TEST_F(Liveness, ALastBuyersReleaseMustGetThrough) {
  last_call();
  const Event order = hold(1, {1});
  answer(ask_about(order, Route::release), 429);
  EXPECT_THAT(verdict_at_the_end("drains"), HasSubstr("release booking 1 never succeeded"));
  release(order);
  EXPECT_EQ(verdict_at_the_end("drains"), "");
}

TEST_F(Liveness, AGoodCardMustWorkAfterADeclinedOne) {
  last_call();
  const Event order = hold(1, {1});
  answer(ask_about(order, Route::pay), 402);
  answer(ask_about(order, Route::pay), 402);
  EXPECT_THAT(verdict_at_the_end("drains"), HasSubstr("it last got 402"));
  start_paying(order);
  EXPECT_EQ(verdict_at_the_end("drains"), "");
}

TEST_F(Liveness, TheOrganiserMayNotBeRefusedForNoReason) {
  History repeated = copy();
  answer(ask_cancellation(), 404);
  EXPECT_THAT(verdict("refines-model"), HasSubstr("cancel the event was refused with 404"));

  repeated.answer(repeated.ask_cancellation(), 0);
  repeated.answer(repeated.ask_cancellation(), 409);
  EXPECT_EQ(repeated.verdict("refines-model"), "");
}

TEST_F(Liveness, TheOrganiserMustGetThroughInTheEnd) {
  const Event ticket = buy(1, 1);
  answer(ask_refund_of(ticket), 429);
  last_call();
  EXPECT_THAT(verdict_at_the_end("drains"), HasSubstr("refund ticket 1 never succeeded"));
  answer(ask_refund_of(ticket), 200);
  EXPECT_EQ(verdict_at_the_end("drains"), "");
}

TEST_F(Liveness, AWebhookMayBeRefusedButNotForEver) {
  deliver(400);
  EXPECT_THAT(verdict_at_the_end("webhooks-acknowledged"), HasSubstr("never acknowledged"));
  deliver(200);
  deliver(400, traces::Origin::forged);
  deliver(404, traces::Origin::other_shop);
  EXPECT_EQ(verdict_at_the_end("webhooks-acknowledged"), "");
}

TEST_F(Liveness, AWebhookThatKeepsFailingInTheCalmNeedsNoEndToTheSale) {
  for (int tries = 0; tries < 8; ++tries) deliver(500);
  EXPECT_EQ(verdict("webhooks-acknowledged"), "");
  add({.kind = Kind::faults_stopped});
  deliver(500);
  EXPECT_THAT(verdict("webhooks-acknowledged"), HasSubstr("it got 500"));
}

}  // namespace
}  // namespace lastseat::properties
