#pragma once

#include <vector>

#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class TicketOnce final : public StatelessMonitor {
 public:
  Kinds watches(const Terms& terms) const override {
    return terms.implied_tickets ? Kinds{} : Kinds{Kind::ticket_issued};
  }

  void observe(const Event& /*event*/, Hearing& hearing) override {
    if (!hearing.facts.is_news()) return;
    hearing.exercised();
    const Order& order = *hearing.facts.order();
    const Ticket& ticket = *hearing.facts.ticket();
    const Names& names = hearing.names;
    if (const Ticket* first = order.ticket_for(ticket.seat); first != nullptr && first != &ticket) {
      return hearing.fail(
          fmt::format("{} got {} and {}, both for {}", names.buyer(order.buyer),
                      names.ticket(first->id), names.ticket(ticket.id), names.seat(ticket.seat)),
          {order.granted_event, first->issued_event, first->voided_event});
    }
    if (!order.granted || order.issued_tickets() <= order.units) return;
    std::vector<std::size_t> evidence{order.granted_event};
    for (const Ticket& each : order.tickets) evidence.push_back(each.issued_event);
    hearing.fail(fmt::format("{} got {} for {}", names.buyer(order.buyer),
                             count_text(order.issued_tickets(), "ticket"),
                             names.stock(order.seats, order.units)),
                 std::move(evidence));
  }
};

}  // namespace lastseat::properties::monitors
