#pragma once

#include <string>
#include <utility>

#include "impl/payments/provider_calls.hpp"
#include "impl/payments/settlement.hpp"
#include "impl/service/replies.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Charges the payment method, or with none fetches what the buyer needs to pay at the provider.
// The tickets wait for the provider's news.
inline Task<Response> charge(Context context, const Booking& booking, const std::string& payment,
                             const std::string& method) {
  Task<ProviderReply> call = method.empty() ? retrieve_payment(context, payment)
                                            : confirm_payment(context, payment, method);
  const ProviderReply answer = co_await std::move(call);
  Response response = reply(200);
  if (answer.status == 402) {
    co_await decline(context, booking);
    response = reply(402, "card_declined");
  } else if (answer.status == 400) {
    // If the payment is under way or done, an earlier request confirmed it, so this one succeeds.
    const PaymentStatus status = answer.payment.status;
    if (status == PaymentStatus::canceled) co_return reply(409, "hold_over");
    if (status == PaymentStatus::requires_payment_method)
      co_return reply(400, "bad_payment_method");
  } else if (!answer.ok()) {
    co_return try_again("provider_unavailable");
  }
  response.payment = answer.payment;
  co_return response;
}

// A booking has one payment, whose id is committed before it can take any money. Two clicks may
// each create one, but only the first to be recorded is ever confirmed or shown.
class OnePayment : public Checkout {
 public:
  Task<Response> pay(Context context, const Booking& booking,
                     const std::string& method) const override {
    std::string payment = booking.payment;
    if (payment.empty()) {
      const ProviderReply created = co_await create_payment(context, booking, captures_later());
      // A 400, such as for an invalid amount, is permanent, so the buyer is not told to retry.
      if (created.status == 400) co_return reply(422, "payment_refused");
      if (!created.ok()) co_return try_again("provider_unavailable");
      const Result recorded = co_await context.database.run(
          "UPDATE bookings SET payment_id = coalesce(payment_id, $2), "
          "check_at = now() + $3 WHERE id = $1 AND status = 'HELD' "
          "RETURNING payment_id",
          booking.id, created.payment.id, context.parts.head_start);
      if (recorded.empty()) co_return reply(409, "hold_over");
      payment = recorded.row().text(0);
    }
    co_return co_await charge(context, booking, payment, method);
  }

 protected:
  virtual bool captures_later() const { return false; }
};

// The card is only authorised, and the money is taken once the seat is sold. A late payment is
// cancelled, which costs no fee and leaves no refund to follow.
class AuthoriseFirst : public OnePayment {
 public:
  Task<bool> collect(Context context, const std::string& payment) const override {
    const ProviderReply answer = co_await capture_payment(context, payment);
    co_return answer.payment.status == PaymentStatus::succeeded;
  }

 protected:
  bool captures_later() const override { return true; }
};

}  // namespace lastseat::impl
