#pragma once

#include "impl/payments/reconciler.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// One transaction stops the sale and marks every ticket for voiding, so any instance's reconciler
// can finish the job. Money that is still on its way finds the event cancelled, and is refunded.
class DurableCancellation : public Cancellation {
 public:
  Task<bool> cancel(Context context, EventId event) const override {
    Transaction tx = co_await context.database.begin();
    const Result stopped =
        co_await tx.run("UPDATE events SET cancelled = true WHERE id = $1", event);
    if (stopped.empty()) co_return false;
    co_await tx.run(
        "UPDATE tickets SET status = 'VOIDING', mail_at = now() "
        "WHERE event_id = $1 AND status = 'VALID'",
        event);
    co_await tx.commit();
    context.runtime.spawn("mass refund", follow_up_tickets(context));
    co_return true;
  }
};

}  // namespace lastseat::impl
