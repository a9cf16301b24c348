#pragma once

#include <optional>
#include <string>

#include "impl/payments/settlement.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// A late buyer races for the seats like anyone else, and is refunded on losing any of them. One
// who released the booking no longer wants them.
class ReclaimLatePayment : public LatePayment {
 public:
  explicit ReclaimLatePayment(const Settings& settings) {
    if (settings.get<std::string>("stock") != "seats") {
      throw BadDesign(
          "design.late_payment=reclaim takes seats back, so it needs design.stock=seats");
    }
  }

  Task<void> handle(Context context, const Booking& booking) const override {
    const bool sold = co_await reclaim(context, booking);
    if (sold) {
      context.runtime.count("late-payment-honoured");
    } else {
      co_await refund_booking(context, booking);
    }
  }

 private:
  static Task<bool> reclaim(Context context, const Booking& booking) {
    if (booking.status != "HELD") co_return false;
    std::optional<Transaction> tx = co_await begin_sale(context, booking);
    if (!tx) co_return false;
    for (const Seat& seat : booking.seats) {
      const Result sold = co_await tx->run(
          "UPDATE seats SET status = 'SOLD', held_by = $2, hold_key = $3, version = version + 1 "
          "WHERE id = $1 AND (status = 'AVAILABLE' OR (status = 'HELD' AND hold_expires_at <= $4))",
          seat.id, booking.user, booking.key, booking.now);
      if (sold.empty()) co_return false;
    }
    co_return co_await finish_sale(context, *tx, booking);
  }
};

}  // namespace lastseat::impl
