#pragma once

#include <algorithm>
#include <optional>
#include <span>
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
    const Terms& terms = hearing.facts.terms();
    const std::optional<std::int64_t> ticket_due = hearing.facts.ticket()->due;
    std::span<const model::Transfer> payments = order.charges;
    if (payments.empty() && order.authorization) payments = {&*order.authorization, 1};
    // Without its hold, an order's size is known only to be at least its tickets so far.
    std::int64_t due = terms.price * (order.granted ? order.units : order.issued_tickets());
    if (order.due || ticket_due) {
      // Where a history says what is due, several payments may add up to it.
      due = order.due.value_or(order.worth(terms.price));
      const bool foreign = std::ranges::any_of(payments, &model::Transfer::wrong_currency);
      const std::int64_t authorized = order.authorization ? order.authorization->amount : 0;
      const bool captured =
          order.authorization &&
          std::ranges::count(order.charges, order.authorization->id, &model::Transfer::id) > 0;
      if (!foreign && order.charged() + (captured ? 0 : authorized) >= due) return;
    } else if (std::ranges::any_of(payments, [&](const model::Transfer& payment) {
                 return !payment.wrong_currency &&
                        (order.granted && due > 0 ? payment.amount == due : payment.amount >= due);
               })) {
      return;
    }

    const std::string sale = fmt::format("{} got {}", hearing.names.buyer(order.buyer),
                                         hearing.names.ticket(event.ticket));
    if (payments.empty())
      return hearing.fail(sale + " without being charged", {order.granted_event});
    const model::Transfer& first = payments.front();
    hearing.fail(first.wrong_currency
                     ? fmt::format("{} after a charge in another currency than the sale's ({})",
                                   sale, terms.currency)
                     : fmt::format("{} after a charge of {}, where {} was due", sale,
                                   money(first.amount), money(due)),
                 {order.granted_event, first.event});
  }
};

}  // namespace lastseat::properties::monitors
