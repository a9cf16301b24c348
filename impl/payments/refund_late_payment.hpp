#pragma once

#include "impl/payments/settlement.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Refunds any payment that comes after the deadline, even if the seat is still free.
class RefundLatePayment : public LatePayment {
 public:
  Task<void> handle(Context context, const Booking& booking) const override {
    return refund_booking(context, booking);
  }
};

}  // namespace lastseat::impl
