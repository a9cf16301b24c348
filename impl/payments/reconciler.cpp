#include "impl/payments/reconciler.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>

#include "impl/payments/provider_calls.hpp"
#include "impl/payments/refunds.hpp"
#include "impl/payments/settlement.hpp"
#include "impl/payments/tickets.hpp"
#include "impl/service/best_effort.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

namespace {

constexpr std::int64_t page_size = 100;

struct OpenPayment {
  BookingId booking{};
  std::string id;
  bool held = false;
  Duration hold_for{};
  Duration hold_left{};  // Below zero once the deadline has passed.
};

// Stripe allows 500 reads for each payment, so one that stays open for hours is polled rarely.
Duration time_to_next_look(const OpenPayment& payment) {
  using namespace std::chrono_literals;
  if (payment.held) return std::min(payment.hold_for / 8, payment.hold_left);
  return -payment.hold_left > payment.hold_for + 1h ? 12h : 0h;
}

// Once its hold is over a payment is cancelled, or the buyer could complete it at any later time
// and a lost webhook would hide that.
Task<void> follow_up_payment(Context context, const Row& row) {
  const Duration hold_left = row.instant(4) - row.instant(5);
  const OpenPayment payment{BookingId{row.integer(0)}, row.text(1),
                            row.boolean(2) && hold_left > Duration::zero(),
                            row.instant(4) - row.instant(3), hold_left};
  const auto retrieve = [&] { return retrieve_payment(context, payment.id); };
  const auto cancel = [&] { return cancel_payment(context, payment.id); };
  ProviderReply news = co_await with_backoff(context, retrieve);
  if (news.ok() && !payment.held && news.payment.status == PaymentStatus::requires_payment_method) {
    news = co_await with_backoff(context, cancel);
  }
  if (!news.ok() && news.status != 404) co_return;
  const Duration wait = time_to_next_look(payment);
  if (news.payment.paid()) {
    co_await settle(context, news.payment);
  } else if (news.payment.status == PaymentStatus::canceled) {
    co_await context.database.run("UPDATE bookings SET check_at = NULL WHERE id = $1",
                                  payment.booking);
  } else if (wait > context.parts.job_period) {
    co_await context.database.run(
        "UPDATE bookings SET check_at = now() + $2 WHERE id = $1 AND check_at IS NOT NULL",
        payment.booking, wait);
  }
}

Task<void> follow_up_refund(Context context, const Row& row) {
  const bool old = row.instant(5) + keys_kept_for / 2 < row.instant(6);
  const OwedRefund refund{row.integer(0), BookingId{row.integer(1)},
                          row.text(2),    Money{row.integer(3)},
                          row.integer(4), old};
  if (row.text(7) == "OWED") {
    co_await pay_refund(context, refund);
  } else {
    co_await check_sent_refund(context, refund, row.integer(8));
  }
}

// `claim` takes the $2 rows that have been due longest at $1, and puts them off by $3. So every row
// gets its turn, and about one instance asks the provider about it in each period.
template <class Step>
Task<void> for_each_claimed(Context context, Sql claim, Instant round_began, Step step) {
  const Duration put_off = context.parts.job_period - context.parts.head_start;
  while (true) {
    const Result due = co_await context.database.run(claim, round_began, page_size, put_off);
    for (const Row row : due.rows()) co_await best_effort(step(context, row));
    if (due.row_count() < page_size) co_return;
  }
}

Task<void> follow_up_payments(Context context, Instant round_began) {
  return for_each_claimed(
      context,
      "WITH due AS (SELECT id FROM bookings WHERE check_at <= $1 ORDER BY check_at, id LIMIT $2 "
      "FOR NO KEY UPDATE SKIP LOCKED) "
      "UPDATE bookings SET check_at = now() + $3 WHERE id IN (SELECT id FROM due) "
      "RETURNING id, payment_id, status = 'HELD', created_at, expires_at, now()",
      round_began, follow_up_payment);
}

Task<void> follow_up_refunds(Context context, Instant round_began) {
  return for_each_claimed(
      context,
      "WITH due AS (SELECT id FROM refunds WHERE check_at <= $1 ORDER BY check_at, id LIMIT $2 "
      "FOR NO KEY UPDATE SKIP LOCKED) "
      "UPDATE refunds SET check_at = now() + $3 WHERE id IN (SELECT id FROM due) "
      "RETURNING id, booking_id, payment_id, amount, attempt, "
      "coalesce(owed_at, now() - interval '1 day'), now(), status, looks",
      round_began, follow_up_refund);
}

Task<void> reconcile(Context context) {
  const Result due = co_await context.database.run(
      "SELECT EXISTS (SELECT 1 FROM bookings WHERE check_at <= now()), "
      "EXISTS (SELECT 1 FROM tickets WHERE mail_at <= now()), "
      "EXISTS (SELECT 1 FROM refunds WHERE check_at <= now()), now()");
  const Instant began = due.row().instant(3);
  if (due.row().boolean(0) && context.parts.reconcile) co_await follow_up_payments(context, began);
  if (due.row().boolean(1)) co_await follow_up_tickets(context);
  if (due.row().boolean(2)) co_await follow_up_refunds(context, began);
}

}  // namespace

// One ticket that keeps failing holds up no other.
Task<void> follow_up_tickets(Context context) {
  for (std::int64_t after = 0;;) {
    const Result due = co_await context.database.run(
        "SELECT id FROM tickets WHERE mail_at <= now() AND id > $1 ORDER BY id LIMIT $2", after,
        page_size);
    for (const Row row : due.rows()) {
      after = row.integer(0);
      co_await best_effort(follow_up_ticket(context, TicketId{after}));
    }
    if (due.row_count() < page_size) co_return;
  }
}

void start_reconciler(Context context) {
  context.runtime.every("reconciler", context.parts.job_period,
                        [context] { return reconcile(context); });
}

}  // namespace lastseat::impl
