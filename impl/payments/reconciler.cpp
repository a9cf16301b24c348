#include "impl/payments/reconciler.hpp"

#include <cstdint>

#include "impl/payments/provider_calls.hpp"
#include "impl/payments/refunds.hpp"
#include "impl/payments/settlement.hpp"
#include "impl/payments/tickets.hpp"
#include "impl/service/quietly.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

namespace {

// Once its hold is over a payment is cancelled, or the buyer could complete it at any later time
// and a lost webhook would hide that.
Task<void> follow_up_payment(Context context, const Row& row) {
  const std::string& payment = row.text(1);
  ProviderReply news = co_await retrieve_payment(context, payment);
  const bool hold_over = row.boolean(2);
  if (news.ok() && hold_over && news.payment.status == PaymentStatus::requires_payment_method) {
    news = co_await cancel_payment(context, payment);
  }
  if (!news.ok()) co_return;
  if (news.payment.status == PaymentStatus::succeeded) {
    co_await settle(context, news.payment);
  } else if (news.payment.status == PaymentStatus::canceled) {
    co_await context.database.run("UPDATE bookings SET check_at = NULL WHERE id = $1",
                                  row.integer(0));
  }
}

// `page` lists at most $2 rows whose ids, in the first column, follow $1. One row that keeps
// failing holds up no other.
template <class Step>
Task<void> for_each_due(Context context, Sql page, Step step) {
  constexpr std::int64_t page_size = 500;
  for (std::int64_t after = 0;;) {
    const Result due = co_await context.database.run(page, after, page_size);
    for (const Row row : due.rows()) {
      co_await quietly(step(context, row));
      after = row.integer(0);
    }
    if (due.row_count() < page_size) co_return;
  }
}

Task<void> follow_up_payments(Context context) {
  return for_each_due(
      context,
      "SELECT id, payment_id, status <> 'HELD' OR expires_at <= now() FROM bookings "
      "WHERE check_at <= now() AND id > $1 ORDER BY id LIMIT $2",
      follow_up_payment);
}

Task<void> follow_up_refunds(Context context) {
  return for_each_due(
      context, "SELECT id FROM refunds WHERE check_at <= now() AND id > $1 ORDER BY id LIMIT $2",
      [](Context each, const Row& row) { return follow_up_refund(each, row.integer(0)); });
}

Task<void> reconcile(Context context) {
  const Result due = co_await context.database.run(
      "SELECT EXISTS (SELECT 1 FROM bookings WHERE check_at <= now()), "
      "EXISTS (SELECT 1 FROM tickets WHERE mail_at <= now()), "
      "EXISTS (SELECT 1 FROM refunds WHERE check_at <= now())");
  if (due.row().boolean(0) && context.parts.reconcile) co_await follow_up_payments(context);
  if (due.row().boolean(1)) co_await follow_up_tickets(context);
  if (due.row().boolean(2)) co_await follow_up_refunds(context);
}

}  // namespace

Task<void> follow_up_tickets(Context context) {
  return for_each_due(
      context, "SELECT id FROM tickets WHERE mail_at <= now() AND id > $1 ORDER BY id LIMIT $2",
      [](Context each, const Row& row) {
        return follow_up_ticket(each, TicketId{row.integer(0)});
      });
}

void start_reconciler(Context context) {
  context.runtime.every("reconciler", context.parts.job_period,
                        [context] { return reconcile(context); });
}

}  // namespace lastseat::impl
