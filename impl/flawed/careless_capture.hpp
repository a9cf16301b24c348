#pragma once

#include "impl/payments/one_payment.hpp"

namespace lastseat::impl {

// Whoever sells the seat asks for the money once, and does not look at the answer.
class CaptureOnce : public AuthoriseFirst {
 public:
  Task<void> settle_authorised(Context context, const Booking& booking,
                               const Payment& payment) const override {
    if (booking.settled() || !payment.capturable()) co_return;
    const bool sold = co_await sell_held(context, booking);
    if (sold) {
      co_await capture_payment(context, payment.id);
    } else {
      co_await AuthoriseFirst::settle_authorised(context, booking, payment);
    }
  }
};

// Takes the money as soon as it is authorised. If the seat then turns out to be gone, it is too
// late to cancel, and a design that relies on cancelling has no refund to fall back on.
class CaptureFirst : public AuthoriseFirst {
 public:
  Task<void> settle_authorised(Context context, const Booking& booking,
                               const Payment& payment) const override {
    if (booking.settled()) co_return;
    const ProviderReply taken = co_await capture_payment(context, payment.id);
    if (taken.payment.status != PaymentStatus::succeeded) co_return;
    const bool sold = co_await sell_held(context, booking);
    if (!sold) co_await cancel_payment(context, payment.id);
  }
};

}  // namespace lastseat::impl
