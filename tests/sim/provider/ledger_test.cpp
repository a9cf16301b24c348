#include "sim/provider/ledger.hpp"

#include <gtest/gtest.h>

namespace lastseat::sim {
namespace {

using impl::Money;
using impl::PaymentStatus;
using impl::ProviderCall;
using Operation = ProviderCall::Operation;

class LedgerTest : public testing::Test {
 protected:
  impl::ProviderReply act(Operation operation, std::string_view card = {},
                          std::int64_t amount = 0) {
    const ProviderCall call{.operation = operation,
                            .payment = payment,
                            .amount = Money{amount},
                            .payment_method = std::string(card)};
    return ledger.apply(call, ++fresh).reply;
  }

  Ledger ledger;
  std::uint64_t fresh = 0;
  std::string payment =
      ledger.apply({.operation = Operation::create_payment, .amount = Money{5000}}, 0)
          .reply.payment.id;
};

TEST_F(LedgerTest, ADeclinedPaymentCanStillSucceedButOnlyOnce) {
  EXPECT_EQ(act(Operation::confirm_payment, impl::declined_card).status, 402);
  EXPECT_EQ(act(Operation::confirm_payment, impl::good_card).payment.status,
            PaymentStatus::succeeded);
  EXPECT_EQ(act(Operation::confirm_payment, impl::good_card).error,
            "payment_intent_unexpected_state");
  EXPECT_EQ(act(Operation::cancel_payment).status, 400);
}

TEST_F(LedgerTest, ACancelledPaymentTakesNoMoney) {
  EXPECT_EQ(act(Operation::cancel_payment).payment.status, PaymentStatus::canceled);
  EXPECT_EQ(act(Operation::confirm_payment, impl::good_card).status, 400);
  EXPECT_EQ(act(Operation::create_refund).status, 400);
}

TEST_F(LedgerTest, RefundsNeverExceedTheChargeAndAFailedOneFreesItsMoney) {
  act(Operation::confirm_payment, impl::good_card);
  const impl::Refund part = act(Operation::create_refund, {}, 3000).refunds.at(0);
  EXPECT_EQ(act(Operation::create_refund, {}, 3000).status, 400);
  EXPECT_EQ(act(Operation::create_refund).refunds.at(0).amount, Money{2000});
  EXPECT_EQ(act(Operation::create_refund).error, "charge_already_refunded");
  ledger.set_status(part, impl::RefundStatus::failed);
  EXPECT_EQ(act(Operation::list_refunds).refunds.at(1).status, impl::RefundStatus::failed);
  EXPECT_EQ(act(Operation::create_refund).refunds.at(0).amount, Money{3000});
}

TEST_F(LedgerTest, AKeyReplaysEvenA500AndRefusesRivalsAndChangedParameters) {
  ProviderCall call{
      .operation = Operation::create_refund, .idempotency_key = "k", .payment = payment};
  EXPECT_FALSE(ledger.claim_key(call));
  EXPECT_EQ(ledger.claim_key(call).value().status, 409);
  ledger.save_reply(call, {.status = 500});
  EXPECT_EQ(ledger.claim_key(call).value().status, 500);
  EXPECT_TRUE(ledger.claim_key(call).value().replayed);
  call.amount = Money{1};
  EXPECT_EQ(ledger.claim_key(call).value().error, "idempotency_error");
}

TEST_F(LedgerTest, AKeyIsForgottenAfterADay) {
  const ProviderCall call{
      .operation = Operation::create_refund, .idempotency_key = "k", .payment = payment};
  const impl::Instant lapse = impl::Instant() + impl::keys_kept_for;
  EXPECT_FALSE(ledger.claim_key(call, {}));
  ledger.save_reply(call, {.status = 200});
  EXPECT_TRUE(ledger.claim_key(call, lapse - std::chrono::seconds(1)));
  EXPECT_FALSE(ledger.claim_key(call, lapse));
}

}  // namespace
}  // namespace lastseat::sim
