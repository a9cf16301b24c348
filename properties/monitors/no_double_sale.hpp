#pragma once

#include <utility>

#include <fmt/core.h>

#include "model/facts/per_seat.hpp"
#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class NoDoubleSale final : public Monitor {
 public:
  Kinds watches(const Terms& terms) const override {
    return terms.counted ? Kinds{} : Kinds{Kind::ticket_issued, Kind::drained};
  }
  bool goes_on() const override { return true; }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    if (event.kind == Kind::drained) return compare_all(hearing);
    const Ticket& ticket = *facts.ticket();
    if (!facts.is_news() || ticket.seat == 0) return;
    if (!ticket.firm()) return hearing.excused();
    hearing.exercised();
    const Order* rival = owners_.replace(ticket.seat, *facts.order(), facts);
    const Ticket* first = rival != nullptr ? rival->firm_ticket_for(ticket.seat) : nullptr;
    if (first != nullptr) report_violation({rival, first}, {facts.order(), &ticket}, hearing);
  }

  void reset() override { owners_.clear(); }
  std::uint64_t state_hash(const Facts& facts) const override { return owners_.state_hash(facts); }

 private:
  struct Sale {
    const Order* order = nullptr;
    const Ticket* ticket = nullptr;
  };

  // Tickets with a refund request were excused so far. At the end, every valid one counts.
  static void compare_all(Hearing& hearing) {
    model::PerSeat<Sale> sales;
    for (const Order& order : hearing.facts.orders()) {
      for (const Ticket& ticket : order.tickets) {
        if (!ticket.valid() || ticket.seat == 0) continue;
        Sale& first = sales[ticket.seat];
        if (first.order != nullptr && first.order != &order)
          report_violation(first, {&order, &ticket}, hearing);
        first = {&order, &ticket};
      }
    }
  }

  static void report_violation(Sale first, Sale second, Hearing& hearing) {
    const Names& names = hearing.names;
    if (second.order->index < first.order->index) std::swap(first, second);
    const bool one_buyer = first.order->buyer == second.order->buyer;
    const auto whose = [&](const Order& order) {
      return one_buyer ? fmt::format("{} as {}", names.buyer(order.buyer), names.booking(order.id))
                       : names.buyer(order.buyer);
    };
    hearing.fail(fmt::format("{} was sold to {} and to {}", names.seat(first.ticket->seat),
                             whose(*first.order), whose(*second.order)),
                 {first.order->granted_event, first.ticket->issued_event,
                  second.order->granted_event, second.ticket->issued_event});
  }

  model::Occupants owners_;
};

}  // namespace lastseat::properties::monitors
