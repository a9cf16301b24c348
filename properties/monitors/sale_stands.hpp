#pragma once

#include <algorithm>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include "model/facts/per_seat.hpp"
#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class SaleStands final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return {Kind::asked, Kind::answered, Kind::ticket_issued, Kind::ticket_voided};
  }
  bool goes_on() const override { return true; }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    const Order* order = facts.order();
    if (order == nullptr || facts.cancellation() != Progress::unasked) return;
    if (order->index >= told_event_.size()) told_event_.resize(order->index + 1, no_event);
    if (event.kind == Kind::asked) {
      if (told(*order)) asked_since_.insert(event.task);
      return;
    }
    if (event.kind == Kind::answered) check_answer(event, hearing);
    if (event.kind == Kind::ticket_issued || event.standing == Standing::sold) tell(event, hearing);
    if (told(*order) && order->tickets_given_up() > order->recalled_tickets())
      report_void(*order, hearing);
  }

  void reset() override {
    told_event_.clear();
    asked_since_.clear();
    owners_.clear();
  }

  std::uint64_t state_hash(const Facts& facts) const override {
    if (facts.cancellation() == Progress::confirmed) return 0;
    std::uint64_t sum = owners_.state_hash(facts);
    for (const Order& order : facts.orders()) sum += told(order) ? hash_of(1, order.id) : 0;
    for (const std::uint64_t task : asked_since_) sum += hash_of(2, task);
    return sum;
  }

 private:
  bool told(const Order& order) const {
    return order.index < told_event_.size() && told_event_[order.index] != no_event;
  }

  static bool recalled(const Order& order, std::uint32_t seat) {
    // A ticket's refund may be requested before the history shows the ticket's seat.
    const Ticket* ticket = order.ticket_for(seat);
    return ticket != nullptr ? ticket->recall != Progress::unasked : order.recalled_tickets() > 0;
  }

  void tell(const Event& event, Hearing& hearing) {
    const Order& order = *hearing.facts.order();
    hearing.exercised();
    const bool first_report = !told(order);
    if (first_report) told_event_[order.index] = hearing.facts.event_index();
    for (const std::uint32_t seat : order.granted&& first_report ? order.seats : event.seats) {
      if (!recalled(order, seat))
        take(seat, &order, owners_.replace(seat, order, hearing.facts), hearing);
    }
  }

  void take(std::uint32_t seat, const Order* taker, const Order* owner, Hearing& hearing) const {
    if (owner == nullptr || owner == taker || recalled(*owner, seat)) return;
    const Names& names = hearing.names;
    hearing.fail(fmt::format("{} was sold to {}, and then given to {}", names.seat(seat),
                             names.buyer(owner->buyer), names.buyer(taker->buyer)),
                 {owner->granted_event, told_event_[owner->index], taker->granted_event});
  }

  void check_answer(const Event& event, Hearing& hearing) {
    const Facts& facts = hearing.facts;
    const Order& order = *facts.order();
    if (facts.is_news() && facts.surely_holding(order)) {
      for (const std::uint32_t seat : order.seats)
        take(seat, &order, owners_.of(seat, facts), hearing);
    }
    // A request sent before the sale was reported may legally show the state before the sale.
    if (asked_since_.erase(event.task) == 0) return;
    if (event.standing == Standing::unsaid || event.standing == Standing::sold) return;
    if (order.recalled_tickets() >= std::max<std::int64_t>(order.units, 1))
      return hearing.excused();
    hearing.fail(fmt::format("{} was told that {} was sold, and later that it was not",
                             hearing.names.buyer(order.buyer), hearing.names.booking(order.id)),
                 {order.granted_event, told_event_[order.index]});
  }

  void report_void(const Order& order, Hearing& hearing) const {
    for (const Ticket& ticket : order.tickets) {
      if (!ticket.voided || ticket.recall != Progress::unasked) continue;
      return hearing.fail(
          fmt::format("{}'s {} was voided, though the organiser never asked for that",
                      hearing.names.buyer(order.buyer), hearing.names.ticket(ticket.id)),
          {order.granted_event, told_event_[order.index], ticket.voided_event});
    }
  }

  std::vector<std::size_t> told_event_;                   // By order.
  boost::unordered_flat_set<std::uint64_t> asked_since_;  // Requests about an order known as sold.
  model::Occupants owners_;
};

}  // namespace lastseat::properties::monitors
