#pragma once

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// The seat's own row says who holds it, and updating that row shuts out anyone who would take it.
class ConfirmBySeat : public Confirmation {
 public:
  Task<bool> sell(Transaction& tx, const Booking& booking) const override {
    for (const Seat& seat : booking.seats) {
      const Result sold = co_await tx.run(
          "UPDATE seats SET status = 'SOLD', version = version + 1 "
          "WHERE id = $1 AND status = 'HELD' AND held_by = $2 AND hold_key = $3",
          seat.id, booking.user, booking.key);
      if (sold.empty()) co_return false;
    }
    co_return true;
  }
};

}  // namespace lastseat::impl
