#include <chrono>

#include "impl/payments/confirm_by_seat.hpp"
#include "impl/payments/durable_cancellation.hpp"
#include "impl/payments/one_payment.hpp"
#include "impl/payments/outbox.hpp"
#include "impl/payments/reclaim_late_payment.hpp"
#include "impl/payments/refund_late_payment.hpp"
#include "impl/payments/stable_refund_key.hpp"
#include "impl/payments/unique_index_fence.hpp"
#include "impl/service/registry.hpp"

namespace lastseat::impl {

void add_payment_parts(Registry& registry) {
  using namespace std::chrono_literals;
  registry.role<Checkout>("one-payment", "How a payment is started");
  registry.sound<OnePayment>("one-payment",
                             "One for each booking, recorded before it is confirmed");
  registry.sound<AuthoriseFirst>("authorise",
                                 "Authorised at first, and captured once the seat is sold");

  registry.role<WebhookHandler>("by-order", "What the provider's webhooks do");
  registry.sound<WebhookHandler>("by-order", "Settle the order at once, unless it is settled");
  registry.sound<Outbox>("outbox", "Record the news, for a relay and a consumer to act on");

  registry.role<Confirmation>("seat-row", "What shows that a paid booking still has its seats");
  registry.sound<ConfirmBySeat>("seat-row", "A conditional UPDATE of each seat");

  registry.role<Fence>("unique-index", "The last guard against selling a seat twice");
  registry.sound<UniqueIndexFence>("unique-index", "A unique index on the seats of live tickets");
  registry.sound<Fence>("none", "The other parts must be right");

  registry.role<LatePayment>("refund", "What becomes of money that arrives after the hold ended");
  registry.sound<RefundLatePayment>("refund", "It is refunded");
  registry.sound<ReclaimLatePayment>("reclaim",
                                     "It buys the seats if they are free, or is refunded");

  registry.role<RefundKey>("stable", "The idempotency key of a refund");
  registry.sound<StableRefundKey>("stable", "The same for every retry");

  registry.role<Cancellation>("durable", "How a cancelled event is refunded");
  registry.sound<DurableCancellation>("durable", "From marks on the tickets, by any instance");

  registry.add_key(
      {"reconcile", "Whether a job asks the provider about unfinished payments", true});
  registry.add_duration("job_period", "How often each background job runs", 2min);
  registry.add_duration("refund_watch", "How long a paid refund is watched in case it fails",
                        refund_may_fail_for);
}

}  // namespace lastseat::impl
