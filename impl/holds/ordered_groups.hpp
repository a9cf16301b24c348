#pragma once

#include <optional>

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// One transaction takes all of the seats or none. Everyone locks by rising id, so two overlapping
// groups can never wait for each other.
class OrderedGroups : public Groups {
 public:
  Task<Booked> book(Context context, const Hold& hold) const override {
    std::optional<Transaction> tx = co_await begin_hold(context, hold);
    if (!tx) co_return std::nullopt;
    for (const Seat& seat : hold.seats) {
      const bool taken = co_await context.parts.hold->take(context, *tx, hold, seat);
      if (!taken) co_return std::nullopt;
    }
    const Booked booking = co_await record_booking(*tx, hold);
    if (booking) co_await tx->commit();
    co_return booking;
  }
};

}  // namespace lastseat::impl
