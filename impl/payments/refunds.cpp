#include "impl/payments/refunds.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <utility>

#include "impl/payments/provider_calls.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

namespace {

constexpr int tries_when_rate_limited = 5;

const Refund* find_ours(const ProviderReply& listed, const OwedRefund& refund) {
  const auto found =
      std::ranges::find(listed.refunds, std::to_string(refund.id), &Refund::reference);
  return found == listed.refunds.end() ? nullptr : &*found;
}

Task<ProviderReply> request_refund(Context context, const OwedRefund& refund) {
  const std::string reference = std::to_string(refund.id);
  const std::string attempt =
      refund.payment + "-refund-" + reference + "-" + std::to_string(refund.attempt);
  for (int tries = 1;; ++tries) {
    ProviderCall call{.operation = ProviderCall::Operation::create_refund,
                      .idempotency_key = context.parts.refund_key->choose(context.runtime, attempt),
                      .payment = refund.payment,
                      .booking = refund.booking,
                      .amount = refund.amount,
                      .reference = reference};
    ProviderReply answer = co_await context.provider.call(std::move(call));
    if (answer.status != 429 || tries == tries_when_rate_limited) co_return answer;
    context.runtime.count("refund-retry");
    co_await context.runtime.sleep(std::chrono::seconds(tries));
  }
}

// A refund can fail some minutes after it succeeded, and the webhook that says so can be lost.
Task<void> mark_sent(Context context, const OwedRefund& refund) {
  co_await context.database.run(
      "UPDATE refunds SET status = 'SENT', check_at = now() + $2 "
      "WHERE id = $1 AND status = 'OWED'",
      refund.id, context.parts.refund_watch);
}

// The alert comes first, so that a crash in between repeats it rather than loses it.
Task<void> give_up(Context context, std::int64_t id, BookingId booking) {
  const Alert alert{"a refund failed", booking};
  co_await context.on_call.alert(alert);
  co_await context.database.run(
      "UPDATE refunds SET status = 'FAILED', check_at = NULL WHERE id = $1", id);
}

Task<void> check_sent(Context context, const OwedRefund& refund) {
  const ProviderReply listed = co_await list_refunds(context, refund.payment);
  if (!listed.ok()) co_return;
  const Refund* ours = find_ours(listed, refund);
  if (ours == nullptr || ours->status == RefundStatus::failed) {
    co_await give_up(context, refund.id, refund.booking);
  } else if (ours->status == RefundStatus::succeeded) {
    co_await context.database.run(
        "UPDATE refunds SET status = 'PAID', check_at = NULL WHERE id = $1 AND status = 'SENT'",
        refund.id);
  }
}

}  // namespace

Task<OwedRefund> owe_refund(Context context, Transaction& tx, const Booking& booking,
                            Money amount) {
  const Result owed = co_await tx.run(
      "INSERT INTO refunds (booking_id, payment_id, amount, check_at) "
      "VALUES ($1, $2, $3, now() + $4) RETURNING id",
      booking.id, booking.payment, amount, context.parts.head_start);
  OwedRefund refund{owed.row().integer(0), booking.id, booking.payment, amount};
  co_return refund;
}

Task<void> pay_refund(Context context, const OwedRefund& refund) {
  if (refund.attempt > 0) {
    // An earlier key ended in a 500, which may have paid the refund all the same.
    const ProviderReply listed = co_await list_refunds(context, refund.payment);
    if (!listed.ok()) co_return;
    if (find_ours(listed, refund) != nullptr) co_return co_await mark_sent(context, refund);
  }
  const ProviderReply answer = co_await request_refund(context, refund);
  if (answer.ok()) {
    co_await mark_sent(context, refund);
  } else if (answer.status == 500) {
    // This key will replay the 500 for ever. The next waits until the outcome can be looked up.
    context.runtime.count("refund-retry");
    co_await context.database.run(
        "UPDATE refunds SET attempt = attempt + 1, check_at = now() + $3 "
        "WHERE id = $1 AND status = 'OWED' AND attempt = $2",
        refund.id, refund.attempt, context.parts.refund_watch / 2);
  } else if (answer.status == 400 || answer.status == 402 || answer.status == 404) {
    co_await give_up(context, refund.id, refund.booking);
  }
  // After any other answer, or none, the reconciler asks again with the same key.
}

Task<void> follow_up_refund(Context context, std::int64_t id) {
  const Result due = co_await context.database.run(
      "SELECT booking_id, payment_id, amount, attempt, status FROM refunds "
      "WHERE id = $1 AND check_at <= now()",
      id);
  if (due.empty()) co_return;
  const Row row = due.row();
  const OwedRefund refund{id, BookingId{row.integer(0)}, row.text(1), Money{row.integer(2)},
                          row.integer(3)};
  if (row.text(4) == "OWED") {
    co_await pay_refund(context, refund);
  } else {
    co_await check_sent(context, refund);
  }
}

Task<void> refund_failed(Context context, const Refund& refund) {
  std::int64_t id = 0;
  std::from_chars(refund.reference.data(), refund.reference.data() + refund.reference.size(), id);
  const Result ours = co_await context.database.run(
      "SELECT booking_id FROM refunds WHERE id = $1 AND payment_id = $2 AND status <> 'FAILED'", id,
      refund.payment);
  if (!ours.empty()) co_await give_up(context, id, BookingId{ours.row().integer(0)});
}

}  // namespace lastseat::impl
