#include "model/facts/order.hpp"

#include <algorithm>

namespace lastseat::model {

bool Order::has_seat(std::uint32_t seat) const { return std::ranges::binary_search(seats, seat); }

const Ticket* Order::ticket_for(std::uint32_t seat) const {
  const auto found = places_.find({Key::seat, seat});
  return found == places_.end() ? nullptr : &tickets[found->second];
}

const Ticket* Order::firm_ticket_for(std::uint32_t seat) const {
  const Ticket* first = ticket_for(seat);
  if (first == nullptr || first->firm()) return first;
  const auto again = places_.find({Key::seat, ~std::uint64_t{seat}});
  return again != places_.end() && tickets[again->second].firm() ? &tickets[again->second]
                                                                 : nullptr;
}

void Order::clear() {
  Order fresh;
  const auto keep = [](auto& from, auto& to) {
    from.clear();
    to = std::move(from);
  };
  keep(seats, fresh.seats);
  keep(tickets, fresh.tickets);
  keep(charges, fresh.charges);
  keep(refunds, fresh.refunds);
  keep(places_, fresh.places_);
  *this = std::move(fresh);
}

Ticket& Order::mention_ticket(const Event& event) {
  const auto [entry, fresh] = places_.try_emplace({Key::ticket, event.ticket}, tickets.size());
  const std::size_t place = entry->second;
  Ticket& ticket = fresh ? tickets.emplace_back(Ticket{.id = event.ticket}) : tickets[place];
  if (ticket.seat != 0 || event.seats.empty()) return ticket;
  ticket.seat = event.seats.front();
  // Any later ticket for the same seat is stored under the key ~seat. Only the latest is kept.
  if (!places_.try_emplace({Key::seat, ticket.seat}, place).second)
    places_[{Key::seat, ~std::uint64_t{ticket.seat}}] = place;
  return ticket;
}

void Order::replace_ticket(std::int64_t old_id, std::int64_t new_id) {
  const auto old = places_.find({Key::ticket, old_id});
  if (old == places_.end() || !tickets[old->second].voided || tickets[old->second].id != old_id ||
      places_.contains({Key::ticket, new_id}))
    return;
  const std::size_t place = old->second;
  Ticket& ticket = tickets[place];
  count(ticket, -1);
  places_.erase({Key::seat, ticket.seat});
  ticket = {.id = new_id, .due = ticket.due};
  places_[{Key::ticket, new_id}] = place;
}

std::int64_t Order::worth(std::int64_t price) const {
  const std::int64_t others = valid_tickets() - sums_.priced;
  if (others == 0 || (!due && price > 0)) return sums_.stated + others * price;
  // The tickets share what the order costs, or failing that its first payment.
  const std::int64_t paid = !charges.empty() ? charges.front().amount
                            : authorization  ? authorization->amount
                                             : 0;
  return sums_.stated + due.value_or(paid) * others / std::max(units, std::ssize(tickets));
}

void Order::count(const Ticket& ticket, int sign) {
  const bool recalled = ticket.recall != Progress::unasked;
  sums_.issued += ticket.issued ? sign : 0;
  sums_.valid += ticket.valid() ? sign : 0;
  if (ticket.valid() && ticket.due) {
    sums_.priced += sign;
    sums_.stated += sign * *ticket.due;
  }
  sums_.firm += ticket.firm() ? sign : 0;
  sums_.recalled += recalled ? sign : 0;
  sums_.given_up += recalled || ticket.voided ? sign : 0;
}

bool Order::note_transfer(const Event& event, Transfer transfer) {
  const bool charge = event.kind == Kind::charged;
  std::vector<Transfer>& transfers = charge ? charges : refunds;
  std::int64_t& sum = charge ? sums_.charged : sums_.refunded;
  const auto [entry, fresh] =
      places_.try_emplace({charge ? Key::charge : Key::refund, transfer.id}, transfers.size());
  Transfer& known = fresh ? transfers.emplace_back(transfer) : transfers[entry->second];
  if (fresh) sum += known.amount;
  if (fresh && !charge) sums_.fees += event.quantity;
  if (event.kind == Kind::refund_failed && !std::exchange(known.failed, true)) {
    known.event = transfer.event;
    sum -= known.amount;
  }
  return fresh;
}

void Order::add_releases(int count) {
  releases_ += count;
  releasing = releases_ > 0;
}

std::uint64_t Order::state_hash(Time now) const {
  std::uint64_t sum = 0;
  for (const std::uint32_t seat : seats) sum += hash_of(1, seat);
  for (const Ticket& each : tickets)
    sum += hash_of(2, each.id, each.seat, each.issued, each.voided, each.recall, each.recalls);
  for (const Transfer& each : charges) sum += hash_of(3, each.id, each.amount, each.wrong_currency);
  for (const Transfer& each : refunds) sum += hash_of(4, each.id, each.amount, each.failed);
  if (authorization) sum += hash_of(5, authorization->id, authorization->amount);
  // Once the deadline has passed, it no longer matters when, or whether a release came first.
  const bool running = now < deadline;
  return hash_of(id, buyer, key, sum, units, granted, after_last_call,
                 running ? deadline.count() : 0, running || !granted ? releases_ : 0);
}

}  // namespace lastseat::model
