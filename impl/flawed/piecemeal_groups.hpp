#pragma once

#include <optional>

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Calls the single-seat code in a loop, and books what it got. A rival can take the second seat
// after the first is committed.
class PiecemealGroups : public Groups {
 public:
  Task<Booked> book(Context context, const Hold& hold) const override {
    Hold got = hold;
    got.seats.clear();
    for (const Seat& seat : hold.seats) {
      std::optional<Transaction> tx = co_await begin_hold(context, hold);
      if (!tx) break;
      const bool taken = co_await context.parts.hold->take(context, *tx, hold, seat);
      if (!taken) break;
      co_await tx->commit();
      got.seats.push_back(seat);
    }
    if (got.seats.empty()) co_return std::nullopt;
    Transaction tx = co_await context.database.begin();
    const Booked booking = co_await record_booking(tx, got);
    co_await tx.commit();
    co_return booking;
  }
};

}  // namespace lastseat::impl
