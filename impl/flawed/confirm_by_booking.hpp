#pragma once

#include "impl/holds/seat_rows.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Takes an unexpired booking as proof that the seats are its own. That is true only if the hold
// strategy never grants a seat twice, so this lets a double hold become a double sale.
class ConfirmByBooking : public Confirmation {
 public:
  Task<bool> sell(Transaction& tx, const Booking& booking) const override {
    co_await mark_sold(tx, booking);
    const Result live = co_await tx.run(
        "SELECT id FROM bookings WHERE id = $1 AND expires_at > clock_timestamp()", booking.id);
    co_return !live.empty();
  }
};

}  // namespace lastseat::impl
