#pragma once

#include <string>
#include <vector>

#include "impl/payments/ticket_queue.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// The webhook only writes a row. A relay deletes the row once the broker has confirmed its
// message, so a crash at any point can repeat the message but cannot lose it.
class Outbox : public TicketQueue {
 public:
  std::vector<Migration> migrations() const override {
    return {{"outbox-1", {"CREATE TABLE outbox (message text PRIMARY KEY)"}}};
  }

  void start(Context context) const override {
    TicketQueue::start(context);
    context.runtime.every("relay", context.parts.job_period,
                          [context] { return relay_leftovers(context); });
  }

  Task<void> paid(Context context, const Webhook& webhook) const override {
    const std::string message = message_for(webhook.payment);
    const Result recorded = co_await context.database.run(
        "INSERT INTO outbox (message) VALUES ($1) ON CONFLICT (message) DO NOTHING", message);
    if (!recorded.empty()) context.runtime.spawn("prompt relay", relay(context, message));
  }

 private:
  static Task<void> relay(Context context, std::string message) {
    co_await publish(context, message);
    co_await context.database.run("DELETE FROM outbox WHERE message = $1", message);
  }

  static Task<void> relay_leftovers(Context context) {
    const Result waiting =
        co_await context.database.run("SELECT message FROM outbox ORDER BY message");
    for (const Row row : waiting.rows()) co_await relay(context, row.text(0));
  }
};

}  // namespace lastseat::impl
