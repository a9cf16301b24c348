#include "impl/payments/settlement.hpp"

#include <utility>
#include <vector>

#include "impl/payments/refunds.hpp"
#include "impl/payments/tickets.hpp"
#include "impl/service/best_effort.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

namespace {

Task<void> stop_checking(Context context, const Booking& booking) {
  co_await context.database.run("UPDATE bookings SET check_at = NULL WHERE id = $1", booking.id);
}

}  // namespace

Task<bool> sell_held(Context context, const Booking& booking, bool owed) {
  if (!booking.held()) co_return false;
  for (int attempt = 1;; ++attempt) {
    try {
      std::optional<Transaction> tx = co_await begin_sale(context, booking);
      if (!tx) co_return false;
      const bool sold = co_await context.parts.stock->sell(context, *tx, booking);
      if (!sold) co_return false;
      co_return co_await finish_sale(context, *tx, booking, owed);
    } catch (const SqlError& error) {
      if (error.sqlstate() != sqlstate::serialization_failure ||
          attempt == context.parts.hold.part.attempts())
        throw;
    }
  }
}

// The booking's row decides between capturing and cancelling, so no two callers do one each.
Task<void> Checkout::settle_authorised(Context context, const Booking& booking,
                                       const Payment& payment) const {
  if (!payment.capturable()) {
    if (booking.payment_open) co_await stop_checking(context, booking);
    co_return;
  }
  bool sold = booking.settled();
  if (!sold) sold = co_await sell_held(context, booking, true);
  if (!sold) {
    const bool released = co_await release(context, booking);
    sold = !released;
  }
  if (!sold) context.runtime.count("late-payment-cancelled");
  // If this fails, the reconciler comes back to it.
  Task<ProviderReply> call =
      sold ? capture_payment(context, payment.id) : cancel_payment(context, payment.id);
  co_await std::move(call);
}

Task<void> WebhookHandler::paid(Context context, const Webhook& webhook) const {
  return settle(context, webhook.payment);
}

Task<void> WebhookHandler::declined(Context context, const Webhook& webhook) const {
  const std::optional<Booking> booking = co_await find_booking(context, webhook.payment.booking);
  if (booking && booking->payment == webhook.payment.id) co_await decline(context, *booking);
}

Task<void> settle(Context context, const Payment& payment) {
  const std::optional<Booking> booking = co_await find_booking(context, payment.booking);
  if (booking) co_await settle(context, *booking, payment);
}

Task<void> settle(Context context, const Booking& booking, const Payment& payment) {
  if (payment.id != booking.payment && payment.reference != payment_reference(booking)) co_return;
  if (payment.id != booking.payment || payment.amount != booking.amount) {
    const Alert stray{"a payment that its booking did not ask for", booking.id};
    co_await context.on_call.alert(stray);
  } else if (payment.manual_capture) {
    co_await context.parts.checkout->settle_authorised(context, booking, payment);
  } else if (booking.settled()) {
    context.runtime.count("duplicate-webhook-ignored");
  } else {
    const bool sold = co_await sell_held(context, booking);
    if (!sold) co_await context.parts.late_payment->handle(context, booking);
  }
}

Task<void> decline(Context context, const Booking& booking) {
  if (booking.release_on_decline) co_await release(context, booking);
}

Task<std::optional<Transaction>> begin_sale(Context context, const Booking& booking) {
  Transaction tx = co_await context.database.begin_with(context.parts.hold.part.opening());
  // Cancelling waits for this lock, and so sees every ticket that will ever be issued.
  const Result event =
      co_await tx.run("SELECT cancelled FROM events WHERE id = $1 FOR SHARE", booking.event);
  if (event.row().boolean(0)) co_return std::nullopt;
  if (booking.limit > 0) {
    // The hold may have expired by now, and the buyer have used their allowance again.
    const Allowance wanted{booking.event, booking.user, booking.key, booking.quantity,
                           booking.limit};
    const bool allowed = co_await context.parts.limit->allows(tx, wanted);
    if (!allowed) co_return std::nullopt;
  }
  co_return std::move(tx);
}

Task<bool> finish_sale(Context context, Transaction& tx, const Booking& booking, bool owed) {
  const Sql mark = owed ? Sql("UPDATE bookings SET status = 'SOLD' WHERE id = $1 AND status = $2")
                        : Sql("UPDATE bookings SET status = 'SOLD', check_at = NULL WHERE id = $1 "
                              "AND status = $2");
  const Result sold = co_await tx.run(mark, booking.id, booking.status);
  if (sold.empty()) co_return false;
  const std::vector<Ticket> tickets = co_await issue_tickets(context, tx, booking);
  if (tickets.empty()) co_return false;
  co_await tx.commit();
  co_await context.parts.stock->hold_ended(context, booking);
  for (const Ticket& ticket : tickets) co_await best_effort(mail_ticket(context, ticket));
  co_return true;
}

Task<void> refund_booking(Context context, const Booking& booking) {
  Transaction tx = co_await context.database.begin();
  if (booking.status == "HELD") co_await context.parts.stock->give_back(context, tx, booking);
  const Result closed = co_await tx.run(
      "UPDATE bookings SET status = 'REFUNDED', check_at = NULL "
      "WHERE id = $1 AND status IN ('HELD', 'RELEASED')",
      booking.id);
  if (closed.empty()) co_return;
  const OwedRefund refund = co_await owe_refund(context, tx, booking, booking.amount);
  co_await tx.commit();
  co_await context.parts.stock->hold_ended(context, booking);
  context.runtime.count("late-payment-refunded");
  co_await best_effort(pay_refund(context, refund));
}

}  // namespace lastseat::impl
