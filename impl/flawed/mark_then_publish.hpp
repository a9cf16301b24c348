#pragma once

#include <vector>

#include "impl/flawed/handled_events.hpp"
#include "impl/payments/ticket_queue.hpp"

namespace lastseat::impl {

// Two writes to two systems. After a crash in between, the order is marked and no message will
// ever be sent for it.
class MarkThenPublish : public TicketQueue {
 public:
  std::vector<Migration> migrations() const override { return {handled_events_table()}; }

  Task<void> paid(Context context, const Webhook& webhook) const override {
    const bool first = co_await mark_handled(context.database, webhook.payment.id);
    if (!first) co_return;
    co_await publish(context, message_for(webhook.payment));
  }
};

}  // namespace lastseat::impl
