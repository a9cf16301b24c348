#pragma once

#include <optional>

#include "impl/payments/settlement.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// The buyer has paid, so the buyer gets the seat, whoever has it by now.
class ConfirmAnyPayment : public LatePayment {
 public:
  Task<void> handle(Context context, const Booking& booking) const override {
    const bool sold = co_await sell_anyway(context, booking);
    if (!sold) co_await refund_booking(context, booking);
  }

 private:
  static Task<bool> sell_anyway(Context context, const Booking& booking) {
    std::optional<Transaction> tx = co_await begin_sale(context, booking);
    if (!tx) co_return false;
    for (const Seat& seat : booking.seats) {
      co_await tx->run(
          "UPDATE seats SET status = 'SOLD', held_by = $2, hold_key = $3 WHERE id = $1", seat.id,
          booking.user, booking.key);
    }
    co_return co_await finish_sale(context, *tx, booking);
  }
};

}  // namespace lastseat::impl
