#pragma once

#include <string>

#include "impl/payments/one_payment.hpp"

namespace lastseat::impl {

// Every request starts a payment of its own, so a double click or a retry is charged twice.
class PaymentPerClick : public Checkout {
 public:
  Task<Response> pay(Context context, const Booking& booking,
                     const std::string& method) const override {
    const ProviderReply created = co_await create_payment(context, booking);
    if (!created.ok()) co_return try_again("provider_unavailable");
    co_await context.database.run(
        "UPDATE bookings SET payment_id = $2, check_at = now() + $3 WHERE id = $1", booking.id,
        created.payment.id, context.parts.head_start);
    co_return co_await charge(context, booking, created.payment.id, method);
  }
};

}  // namespace lastseat::impl
