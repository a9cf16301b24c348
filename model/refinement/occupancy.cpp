#include "model/refinement/occupancy.hpp"

#include <fmt/core.h>

namespace lastseat::model {

void Occupancy::reset() {
  occupants_.clear();
  units_.reset();
}

MaybeMismatch Occupancy::observe(const Event& event, const Facts& facts, const Names& names) {
  const bool counted = facts.terms().counted;
  if (counted) units_.update(facts);
  if (facts.cancellation() != Progress::unasked) return {};
  for (const Order& order : facts.reinstated()) {
    if (counted) return count_units(order, facts, names);
    for (const std::uint32_t seat : order.seats) {
      if (MaybeMismatch mismatch = take_seat(order, seat, facts, names)) return mismatch;
    }
  }
  if (!facts.is_news() || (event.kind != Kind::answered && event.kind != Kind::ticket_issued))
    return {};
  const Order& order = *facts.order();
  if (counted) return count_units(order, facts, names);
  for (const std::uint32_t seat : event.seats) {
    if (order.granted && !order.has_seat(seat)) {
      return Mismatch{fmt::format("{} held {} but got a ticket for {}", names.buyer(order.buyer),
                                  names.seats(order.seats), names.seat(seat)),
                      {order.granted_event}};
    }
    if (MaybeMismatch mismatch = take_seat(order, seat, facts, names)) return mismatch;
  }
  return {};
}

MaybeMismatch Occupancy::take_seat(const Order& order, std::uint32_t seat, const Facts& facts,
                                   const Names& names) {
  if (!facts.surely_has(order, seat)) return {};
  const Order* rival = occupants_.replace(seat, order, facts);
  if (rival == nullptr || !facts.surely_has(*rival, seat)) return {};
  const Ticket* ticket = rival->firm_ticket_for(seat);
  return Mismatch{fmt::format("{} got {} {} while {} {} it", names.buyer(order.buyer),
                              order.firm_ticket_for(seat) != nullptr ? "a ticket for" : "a hold on",
                              names.seat(seat), names.buyer(rival->buyer),
                              ticket != nullptr ? "owned" : "held"),
                  {rival->granted_event, ticket != nullptr ? ticket->issued_event : no_event,
                   order.granted_event}};
}

MaybeMismatch Occupancy::count_units(const Order& order, const Facts& facts,
                                     const Names& names) const {
  if (units_.total() <= facts.terms().seats) return {};
  Mismatch mismatch{fmt::format("with {}'s, {} were held or sold, of a stock of {}",
                                names.buyer(order.buyer), count_text(units_.total(), "unit"),
                                facts.terms().seats)};
  for (const Order& each : facts.orders()) {
    if (facts.sure_units(each) > 0) mismatch.evidence.push_back(each.granted_event);
  }
  return mismatch;
}

}  // namespace lastseat::model
