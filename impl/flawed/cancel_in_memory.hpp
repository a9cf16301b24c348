#pragma once

#include <utility>

#include "impl/payments/tickets.hpp"
#include "impl/service/best_effort.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Reads the tickets once, and works through the list in the background. A crash loses the rest of
// the list, and nothing records that those buyers are owed anything.
class CancelInMemory : public Cancellation {
 public:
  Task<bool> cancel(Context context, EventId event) const override {
    const Result stopped =
        co_await context.database.run("UPDATE events SET cancelled = true WHERE id = $1", event);
    if (stopped.empty()) co_return false;
    Result tickets = co_await context.database.run(
        "SELECT id FROM tickets WHERE event_id = $1 ORDER BY id", event);
    context.runtime.spawn("mass refund", refund_each(context, std::move(tickets)));
    co_return true;
  }

 private:
  static Task<void> refund_each(Context context, Result tickets) {
    for (const Row row : tickets.rows()) {
      const TicketId ticket{row.integer(0)};
      co_await start_voiding(context, ticket);
      co_await best_effort(follow_up_ticket(context, ticket));
    }
  }
};

}  // namespace lastseat::impl
