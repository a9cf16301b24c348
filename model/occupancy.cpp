#include "model/occupancy.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

namespace lastseat::model {

using traces::Event;
using traces::Kind;

void Occupancy::reset() {
  occupants_.clear();
  units_.clear();
  total_units_ = 0;
  deadlines_.clear();
}

Ruling Occupancy::observe(const Event& event, const Facts& facts, const Names& names) {
  const Order* order = facts.order();
  if (order == nullptr || facts.cancellation() != Progress::unasked) return {};
  const bool gains =
      facts.is_news() && (event.kind == Kind::answered || event.kind == Kind::ticket_issued);
  if (!facts.terms().counted) return gains ? take_seats(event, facts, names) : Ruling();
  recount(*order, facts);
  if (gains && event.kind == Kind::answered) {
    deadlines_.emplace_back(order->deadline, order->index);
    std::ranges::push_heap(deadlines_, std::greater());
  }
  return gains ? take_units(facts, names) : Ruling();
}

Ruling Occupancy::take_seats(const Event& event, const Facts& facts, const Names& names) {
  const Order& order = *facts.order();
  for (const std::uint32_t seat : event.seats) {
    if (order.granted && std::ranges::find(order.seats, seat) == order.seats.end()) {
      return Objection{fmt::format("{} held {} but got a ticket for {}", names.buyer(order.buyer),
                                   names.seats(order.seats), names.seat(seat)),
                       {order.granted_event}};
    }
    if (!facts.surely_has(order, seat)) continue;
    const Order* rival = occupants_.replace(seat, facts);
    if (rival == nullptr || !facts.surely_has(*rival, seat)) continue;
    const Ticket* ticket = rival->firm_ticket_for(seat);
    return Objection{
        fmt::format("{} got {} {} while {} {} it", names.buyer(order.buyer),
                    event.kind == Kind::answered ? "a hold on" : "a ticket for", names.seat(seat),
                    names.buyer(rival->buyer), ticket != nullptr ? "owned" : "held"),
        {rival->granted_event, ticket != nullptr ? ticket->issued_event : no_event,
         order.granted_event}};
  }
  return {};
}

void Occupancy::recount(const Order& order, const Facts& facts) {
  if (order.index >= units_.size()) units_.resize(order.index + 1);
  const std::int64_t units = facts.sure_units(order);
  total_units_ += units - std::exchange(units_[order.index], units);
}

Ruling Occupancy::take_units(const Facts& facts, const Names& names) {
  while (!deadlines_.empty() && deadlines_.front().first <= facts.now()) {
    recount(facts.orders()[deadlines_.front().second], facts);
    std::ranges::pop_heap(deadlines_, std::greater());
    deadlines_.pop_back();
  }
  if (total_units_ <= facts.terms().seats) return {};
  Objection objection{fmt::format("with {}'s, {} were held or sold, of a stock of {}",
                                  names.buyer(facts.order()->buyer),
                                  count_text(total_units_, "unit"), facts.terms().seats)};
  for (const Order& order : facts.orders()) {
    if (facts.sure_units(order) > 0) objection.evidence.push_back(order.granted_event);
  }
  return objection;
}

}  // namespace lastseat::model
