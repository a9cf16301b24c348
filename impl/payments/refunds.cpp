#include "impl/payments/refunds.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <optional>
#include <utility>
#include <vector>

#include "impl/payments/provider_calls.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

namespace {

// One check a day for a month stays well within Stripe's 500 reads for each payment.
constexpr Duration between_looks = std::chrono::days(1);
constexpr Duration first_look_after = std::chrono::minutes(4);

// The provider's refunds for this debt, newest first. Nothing if it cannot say.
Task<std::optional<std::vector<Refund>>> look_up(Context context, const OwedRefund& refund) {
  const auto list = [&] { return list_refunds(context, refund.payment); };
  ProviderReply listed = co_await with_backoff(context, list);
  const bool no_such_payment = listed.status == 400 || listed.status == 404;
  if (!listed.ok() && !no_such_payment) co_return std::nullopt;
  const std::string reference = std::to_string(refund.id);
  std::erase_if(listed.refunds, [&](const Refund& each) { return each.reference != reference; });
  co_return std::move(listed.refunds);
}

Task<ProviderReply> request_refund(Context context, const OwedRefund& refund) {
  const std::string reference = std::to_string(refund.id);
  const std::string attempt =
      refund.payment + "-refund-" + reference + "-" + std::to_string(refund.attempt);
  bool again = false;
  const auto create = [&] {
    if (std::exchange(again, true)) context.runtime.count("refund-retry");
    return context.provider.call(
        {.operation = ProviderCall::Operation::create_refund,
         .idempotency_key = context.parts.refund_key->choose(context.runtime, attempt),
         .payment = refund.payment,
         .booking = refund.booking,
         .amount = refund.amount,
         .reference = reference});
  };
  co_return co_await with_backoff(context, create);
}

// A refund can fail after it succeeded, and the webhook that says so can be lost.
Task<void> mark_sent(Context context, const OwedRefund& refund) {
  const Duration wait = std::min(context.parts.refund_watch, first_look_after);
  co_await context.database.run(
      "UPDATE refunds SET status = 'SENT', check_at = now() + $2 "
      "WHERE id = $1 AND status = 'OWED'",
      refund.id, wait);
}

// The alert comes first, so that a crash in between repeats it rather than loses it. A refund whose
// key was changed stays under watch, since the call that answered 500 may yet pay it, or fail too.
Task<void> give_up(Context context, std::int64_t id, BookingId booking) {
  const Alert alert{"a refund failed", booking};
  co_await context.on_call.alert(alert);
  co_await context.database.run(
      "UPDATE refunds SET status = 'FAILED', check_at = NULL WHERE id = $1 AND attempt = 0", id);
}

// After a 500 the old key only replays the error, yet the call may still take effect. A full refund
// cannot be paid twice, so it gets a new key at once. A partial one waits until the old key
// expires.
Task<void> change_key(Context context, const OwedRefund& refund) {
  context.runtime.count("refund-retry");
  const Result paid =
      co_await context.database.run("SELECT amount FROM bookings WHERE id = $1", refund.booking);
  const bool whole = Money{paid.row().integer(0)} == refund.amount;
  const Duration wait = whole ? context.parts.head_start : keys_kept_for;
  co_await context.database.run(
      "UPDATE refunds SET attempt = attempt + 1, check_at = now() + $3 "
      "WHERE id = $1 AND status = 'OWED' AND attempt = $2",
      refund.id, refund.attempt, wait);
}

}  // namespace

Task<OwedRefund> owe_refund(Context context, Transaction& tx, const Booking& booking,
                            Money amount) {
  const Result owed = co_await tx.run(
      "INSERT INTO refunds (booking_id, payment_id, amount, owed_at, check_at) "
      "VALUES ($1, $2, $3, now(), now() + $4) RETURNING id",
      booking.id, booking.payment, amount, context.parts.head_start);
  OwedRefund refund{owed.row().integer(0), booking.id, booking.payment, amount};
  co_return refund;
}

Task<void> pay_refund(Context context, const OwedRefund& refund) {
  const bool collected = co_await context.parts.checkout.part.collect(context, refund.payment);
  if (!collected) co_return;
  if (refund.attempt > 0 || refund.old) {
    // The key no longer guards against an earlier call, which may have paid the refund.
    const std::optional<std::vector<Refund>> made = co_await look_up(context, refund);
    if (!made) co_return;
    if (!made->empty()) co_return co_await mark_sent(context, refund);
  }
  const ProviderReply answer = co_await request_refund(context, refund);
  // A refusal after a 500 may mean that the earlier call paid it, which check_sent_refund finds
  // out.
  const bool refused = answer.status == 400 || answer.status == 402 || answer.status == 404;
  if (answer.ok() || (refused && refund.attempt > 0)) {
    co_await mark_sent(context, refund);
  } else if (answer.status == 500) {
    co_await change_key(context, refund);
  } else if (refused) {
    co_await give_up(context, refund.id, refund.booking);
  }
  // After any other answer, or none, the reconciler asks again with the same key.
}

Task<void> check_sent_refund(Context context, const OwedRefund& refund, std::int64_t looks) {
  std::optional<std::vector<Refund>> made = co_await look_up(context, refund);
  if (!made) co_return;
  std::erase_if(*made, [](const Refund& each) { return each.status == RefundStatus::failed; });
  const bool failed = made->empty();
  if (failed) co_await give_up(context, refund.id, refund.booking);

  const bool pending = !failed && made->front().status == RefundStatus::pending;
  if (made->size() > 1 || (pending && looks > 0)) {
    constexpr Label twice = "a refund was paid twice";
    constexpr Label stuck = "a refund is still pending";
    const Alert alert{made->size() > 1 ? twice : stuck, refund.booking};
    co_await context.on_call.alert(alert);
  }
  const Duration wait = std::min(context.parts.refund_watch, between_looks);
  if (pending || looks * wait < context.parts.refund_watch) {
    co_await context.database.run(
        "UPDATE refunds SET looks = $2 + 1, check_at = now() + $3 WHERE id = $1 AND status = "
        "'SENT'",
        refund.id, looks, wait);
  } else {
    co_await context.database.run(
        "UPDATE refunds SET status = CASE WHEN $2 THEN 'FAILED' ELSE 'PAID' END, check_at = NULL "
        "WHERE id = $1 AND status = 'SENT'",
        refund.id, failed);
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
