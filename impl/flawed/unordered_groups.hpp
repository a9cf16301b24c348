#pragma once

#include <algorithm>

#include "impl/holds/ordered_groups.hpp"

namespace lastseat::impl {

// Locks the seats as the buyer listed them. Two buyers who list them in opposite orders each get
// one, and wait for the other.
class UnorderedGroups : public OrderedGroups {
 public:
  Task<Booked> book(Context context, const Hold& hold) const override {
    Hold as_listed = hold;
    std::ranges::sort(as_listed.seats, {}, [&](const Seat& seat) {
      return std::ranges::find(hold.asked.seat_codes, seat.code);
    });
    co_return co_await OrderedGroups::book(context, as_listed);
  }
};

}  // namespace lastseat::impl
