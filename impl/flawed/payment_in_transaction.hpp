#pragma once

#include <string>

#include "impl/payments/one_payment.hpp"

namespace lastseat::impl {

// Locks the booking while the provider creates its payment. That does stop a double click, but the
// lock and the connection are now held for as long as the provider cares to take.
class PaymentInTransaction : public Checkout {
 public:
  Task<Response> pay(Context context, const Booking& booking,
                     const std::string& method) const override {
    Transaction tx = co_await context.database.begin();
    const Result locked = co_await tx.run(
        "SELECT coalesce(payment_id, '') FROM bookings WHERE id = $1 FOR UPDATE", booking.id);
    std::string payment = locked.row().text(0);
    if (payment.empty()) {
      const ProviderReply created = co_await create_payment(context, booking);
      if (!created.ok()) co_return try_again("provider_unavailable");
      payment = created.payment.id;
      co_await tx.run(
          "UPDATE bookings SET payment_id = $2, check_at = now() + $3 "
          "WHERE id = $1",
          booking.id, payment, context.parts.head_start);
    }
    co_await tx.commit();
    co_return co_await charge(context, booking, payment, method);
  }
};

}  // namespace lastseat::impl
