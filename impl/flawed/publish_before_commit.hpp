#pragma once

#include <vector>

#include "impl/flawed/handled_events.hpp"
#include "impl/payments/ticket_queue.hpp"

namespace lastseat::impl {

// Publishes inside the transaction, so that no mark can lack its message. But the consumer can run
// before COMMIT, find no paid order, and drop the message.
class PublishBeforeCommit : public TicketQueue {
 public:
  std::vector<Migration> migrations() const override { return {handled_events_table()}; }

  Task<void> paid(Context context, const Webhook& webhook) const override {
    Transaction tx = co_await context.database.begin();
    const bool first = co_await mark_handled(tx, webhook.payment.id);
    if (!first) co_return;
    co_await publish(context, message_for(webhook.payment));
    co_await tx.commit();
  }

 protected:
  Task<void> consume(Context context, Payment payment) const override {
    const Result marked =
        co_await context.database.run("SELECT id FROM handled_events WHERE id = $1", payment.id);
    if (!marked.empty()) co_await settle(context, payment);
  }
};

}  // namespace lastseat::impl
