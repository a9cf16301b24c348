#pragma once

#include <fmt/core.h>

#include "model/facts/per_seat.hpp"
#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class NoDoubleHold final : public Monitor {
 public:
  Kinds watches(const Terms& terms) const override {
    return terms.counted || terms.no_holds ? Kinds{} : Kinds{Kind::answered};
  }
  bool goes_on() const override { return true; }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    for (const Order& order : facts.reinstated()) {
      if (facts.surely_holding(order)) take_seats(order, order.buyer, hearing);
    }
    if (event.route != Route::hold || event.status != 201 || facts.order() == nullptr) return;
    if (!facts.surely_holding(*facts.order())) return hearing.excused();
    hearing.exercised();
    take_seats(*facts.order(), event.buyer, hearing);
  }

  void reset() override { holders_.clear(); }
  std::uint64_t state_hash(const Facts& /*facts*/) const override { return 0; }

 private:
  void take_seats(const Order& order, std::uint32_t buyer, Hearing& hearing) {
    const Facts& facts = hearing.facts;
    // One booking that is granted to two buyers is two holds as well.
    const bool shared = buyer != 0 && buyer != order.buyer;
    for (const std::uint32_t seat : order.seats) {
      const Order* rival = shared ? &order : holders_.replace(seat, order, facts);
      if (rival == nullptr || !facts.surely_holding(*rival)) continue;
      const Names& names = hearing.names;
      const std::string holders =
          rival->buyer == buyer
              ? fmt::format("{} as {} and as {}", names.buyer(buyer), names.booking(rival->id),
                            names.booking(order.id))
              : fmt::format("{} and for {}", names.buyer(rival->buyer), names.buyer(buyer));
      return hearing.fail(fmt::format("{} was held for {} at once", names.seat(seat), holders),
                          {rival->granted_event, order.granted_event});
    }
  }

  model::Occupants holders_;
};

}  // namespace lastseat::properties::monitors
