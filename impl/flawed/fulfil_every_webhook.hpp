#pragma once

#include <optional>
#include <vector>

#include "impl/payments/settlement.hpp"
#include "impl/payments/tickets.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Assumes that the news of a payment comes once, and so never asks whether the order is done.
class FulfilEveryWebhook : public WebhookHandler {
 public:
  Task<void> paid(Context context, const Webhook& webhook) const override {
    const std::optional<Booking> booking = co_await find_booking(context, webhook.payment.booking);
    if (!booking || booking->payment != webhook.payment.id) co_return;
    const bool lapsed = booking->status != "SOLD" && !booking->held();
    if (lapsed) co_return co_await context.parts.late_payment->handle(context, *booking);

    Transaction tx = co_await context.database.begin();
    const bool sold = co_await context.parts.stock->sell(context, tx, *booking);
    const Result marked = co_await tx.run(
        "UPDATE bookings SET status = 'SOLD', check_at = NULL "
        "WHERE id = $1 AND ($2 OR status = 'SOLD')",
        booking->id, sold);
    if (marked.affected == 0) {
      tx.abandon();
      co_return co_await context.parts.late_payment->handle(context, *booking);
    }
    const std::vector<Ticket> tickets = co_await issue_tickets(context, tx, *booking);
    if (tickets.empty()) co_return;
    co_await tx.commit();
    for (const Ticket& ticket : tickets) co_await mail_ticket(context, ticket);
  }
};

}  // namespace lastseat::impl
