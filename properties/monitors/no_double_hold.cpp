#include <fmt/core.h>

#include "model/per_seat.hpp"
#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {
namespace {

class NoDoubleHold final : public Monitor {
 public:
  Kinds watches(const Terms& terms) const override {
    return terms.counted ? Kinds{} : Kinds{Kind::answered};
  }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    const Order* order = facts.order();
    if (event.route != Route::hold || event.status != 201) return;
    if (order == nullptr || !facts.surely_holding(*order)) return;
    hearing.exercised();
    // One booking that is granted to two buyers is two holds as well.
    const bool shared = event.buyer != 0 && event.buyer != order->buyer;
    for (const std::uint32_t seat : order->seats) {
      const Order* rival = shared ? order : holders_.replace(seat, facts);
      if (rival == nullptr || !facts.surely_holding(*rival)) continue;
      const Names& names = hearing.names;
      return hearing.fail(fmt::format("{} was held for {} and for {} at once", names.seat(seat),
                                      names.buyer(rival->buyer), names.buyer(event.buyer)),
                          {rival->granted_event});
    }
  }

  void reset() override { holders_.clear(); }
  std::uint64_t state_hash(const Facts& /*facts*/) const override { return 0; }

 private:
  model::Occupants holders_;
};

}  // namespace

Property no_double_hold() {
  return property_of<NoDoubleHold>({.name = "no-double-hold",
                                    .meaning = "No two holds on one seat certainly overlap.",
                                    .from_outside = true});
}

}  // namespace lastseat::properties::monitors
