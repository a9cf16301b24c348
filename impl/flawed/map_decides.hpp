#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "impl/holds/seat_rows.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Spares the database a check by asking the cached map, which is always a little out of date.
class MapDecides : public HoldStrategy {
 public:
  explicit MapDecides(const Settings& settings) {
    if (settings.get<std::string>("seat_map") != "redis") {
      throw BadDesign("design.hold=map-decides asks the cache, so it needs design.seat_map=redis");
    }
  }

  Task<Booked> place(Context context, const Hold& hold) const override {
    const auto map = co_await context.parts.seat_map->read(context, hold.event);
    for (const SeatView& shown : map.value()) {
      const bool wanted = std::ranges::count(hold.seats, shown.code, &Seat::code) > 0;
      if (wanted && !shown.available) co_return std::nullopt;
    }
    co_return co_await HoldStrategy::place(context, hold);
  }

  Task<bool> take(Context, Transaction& tx, const Hold& hold, const Seat& seat) const override {
    return mark_held(tx, hold, seat);
  }

  bool refuses_early() const override { return false; }
};

}  // namespace lastseat::impl
