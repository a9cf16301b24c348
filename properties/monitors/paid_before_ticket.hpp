#pragma once

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class PaidBeforeTicket final : public StatelessMonitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override { return {Kind::ticket_issued}; }

  void observe(const Event& event, Hearing& hearing) override {
    if (!hearing.facts.is_news()) return;
    hearing.exercised();
    const Order& order = *hearing.facts.order();
    // Without its hold, an order's size is known only to be at least its tickets so far.
    const std::int64_t due =
        hearing.facts.terms().price * (order.granted ? order.units : order.issued_tickets());
    const auto covers = [&](const model::Transfer& charge) {
      if (charge.wrong_currency) return false;
      return order.granted && due > 0 ? charge.amount == due : charge.amount >= due;
    };
    if (std::ranges::any_of(order.charges, covers)) return;

    const std::string sale = fmt::format("{} got {}", hearing.names.buyer(order.buyer),
                                         hearing.names.ticket(event.ticket));
    if (order.charges.empty())
      return hearing.fail(sale + " without being charged", {order.granted_event});
    if (order.charges.front().wrong_currency) {
      return hearing.fail(fmt::format("{} after a charge in another currency than the sale's ({})",
                                      sale, hearing.facts.terms().currency),
                          {order.granted_event, order.charges.front().event});
    }
    hearing.fail(fmt::format("{} after a charge of {}, where {} was due", sale,
                             money(order.charges.front().amount), money(due)),
                 {order.granted_event, order.charges.front().event});
  }
};

}  // namespace lastseat::properties::monitors
