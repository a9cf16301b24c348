#include "model/refinement/claims.hpp"

#include <algorithm>

namespace lastseat::model {

namespace {

std::pair<std::uint32_t, std::uint64_t> purchase_key(const Event& hold) {
  return {hold.buyer, hold.key != 0 ? hold.key : hold.task};
}

}  // namespace

void Claims::reset() {
  seats_.clear();
  attempts_.clear();
  purchases_.clear();
  buyers_units_.clear();
  claiming_.clear();
  claimed_units_ = 0;
  unrefused_units_ = 0;
  rivals_until_ = Time::min();
  clock_ = 0;
}

void Claims::observe(const Event& event, const Facts& facts) {
  const Order* order = facts.order();
  if (event.kind == Kind::left) {
    purchases_.erase(purchases_.lower_bound({event.buyer, 0}),
                     purchases_.upper_bound({event.buyer, ~std::uint64_t{0}}));
    buyers_units_.erase(event.buyer);
  } else if (event.kind == Kind::last_call) {
    on_last_call(facts);
  } else if (event.kind == Kind::charged || event.kind == Kind::authorized) {
    // A late payment may give an expired order its stock back.
    if (order->granted) set_claim(*order, true);
  } else if (event.route == Route::hold) {
    event.kind == Kind::asked ? on_hold_asked(event, facts) : on_hold_answered(event, facts);
  } else if (event.route == Route::release && succeeded(event) && order != nullptr) {
    // An expired hold is reported as over, though its stock may wait for a job to free it.
    if (!order->has_paid() && event.time < order->deadline) set_claim(*order, false);
  }
}

void Claims::add_claim(std::uint32_t seat) {
  ++seats_[seat].claims;
  seats_[seat].claimed_at = ++clock_;
}

void Claims::set_claim(const Order& order, bool claims) {
  if (order.index >= claiming_.size()) claiming_.resize(order.index + 1);
  if (claiming_[order.index] == claims) return;
  claiming_[order.index] = claims;
  for (const std::uint32_t seat : order.seats) {
    claims ? add_claim(seat) : void(--seats_[seat].claims);
  }
  if (order.seats.empty()) {
    claimed_units_ += claims ? order.units : -order.units;
    if (claims) seats_[0].claimed_at = ++clock_;
  }
}

bool Claims::opposed(const Attempt& attempt) const {
  return attempt.opposed || std::ranges::any_of(attempt.seats, [&](std::uint32_t seat) {
           return seats_.at(seat).claimed_at > attempt.asked_at;
         });
}

void Claims::on_hold_asked(const Event& event, const Facts& facts) {
  Attempt attempt{.seats = event.seats};
  if (event.seats.empty()) {
    attempt.seats = {0};
    attempt.opposed =
        claimed_units_ + event.quantity > facts.terms().seats || event.time <= rivals_until_;
  }
  for (const std::uint32_t seat : attempt.seats) {
    attempt.opposed |= seats_[seat].claims > 0 || seats_[seat].maybe_taken;
    add_claim(seat);
  }
  attempt.asked_at = clock_;
  attempts_.insert_or_assign(event.task, std::move(attempt));

  unrefused_units_ += units_of(event);
  const auto [purchase, fresh] =
      purchases_.try_emplace(purchase_key(event), Purchase{units_of(event)});
  ++purchase->second.attempts;
  if (fresh && facts.terms().limit > 0) buyers_units_[event.buyer] += units_of(event);
}

void Claims::on_hold_answered(const Event& event, const Facts& facts) {
  if (!attempts_.contains(event.task)) on_hold_asked(event, facts);
  const auto attempt = attempts_.find(event.task);
  const bool disturbed = facts.disturbed(facts.request());
  const bool maybe_taken = std::ranges::any_of(
      event.seats, [&](std::uint32_t seat) { return seats_.at(seat).maybe_taken; });
  obstacles_ = {.stock = disturbed || opposed(attempt->second),
                .excused = disturbed || maybe_taken};
  for (const std::uint32_t seat : attempt->second.seats) --seats_[seat].claims;
  attempts_.erase(attempt);

  if (in_doubt(event) || disturbed) {
    for (const std::uint32_t seat : event.seats) seats_[seat].maybe_taken = true;
  }
  if (in_doubt(event) && event.seats.empty()) {
    claimed_units_ += event.quantity;
    rivals_until_ = event.time + aftermath;
  }
  if (facts.is_news()) set_claim(*facts.order(), true);
  if (was_refused(event)) unrefused_units_ -= units_of(event);
  weigh_purchases(event, facts);
}

void Claims::weigh_purchases(const Event& event, const Facts& facts) {
  const auto purchase = purchases_.find(purchase_key(event));
  if (purchase == purchases_.end()) return;
  const std::int64_t limit = facts.terms().limit;
  obstacles_.repeat = purchase->second.attempts > 1;
  obstacles_.limit = limit > 0 && buyers_units_[event.buyer] > limit;
  if (!was_refused(event) || --purchase->second.attempts > 0) return;
  if (limit > 0) buyers_units_[event.buyer] -= purchase->second.units;
  purchases_.erase(purchase);
}

// After the last call only sold stock has a claim. Tickets show it, or else unrefunded charges.
void Claims::on_last_call(const Facts& facts) {
  seats_.clear();
  claimed_units_ = 0;
  rivals_until_ = Time::min();
  claiming_.assign(facts.orders().size(), false);
  for (const Order& order : facts.orders()) {
    if (order.tickets.empty() && order.charged() > order.refunded()) set_claim(order, true);
    for (const Ticket& ticket : order.tickets) {
      if (ticket.valid()) ticket.seat == 0 ? void(++claimed_units_) : add_claim(ticket.seat);
    }
  }
  for (const auto& [task, attempt] : attempts_) {
    for (const std::uint32_t seat : attempt.seats) ++seats_[seat].claims;
  }
}

bool Claims::may_have_sold_out(const Facts& facts) const {
  return unrefused_units_ >= facts.terms().seats;
}

std::uint64_t Claims::state_hash(const Facts& facts) const {
  std::uint64_t sum = 0;
  for (std::uint32_t number = 0; number < seats_.limit(); ++number) {
    const Seat seat = seats_.at(number);
    if (seat.maybe_taken || seat.claims > 0)
      sum += hash_of(1, number, seat.maybe_taken ? -1 : seat.claims);
  }
  for (const auto& [task, attempt] : attempts_) {
    std::uint64_t seats = 0;
    for (const std::uint32_t seat : attempt.seats) seats += hash_of(seat);
    sum += hash_of(2, task, seats, opposed(attempt));
  }
  for (const auto& [whose, purchase] : purchases_) {
    sum += hash_of(3, whose.first, whose.second, purchase.units, purchase.attempts);
  }
  for (std::size_t index = 0; index < claiming_.size(); ++index) {
    if (claiming_[index]) sum += hash_of(4, facts.orders()[index].id);
  }
  return hash_of(sum, claimed_units_, facts.terms().room_size > 0 ? unrefused_units_ : 0,
                 facts.now() <= rivals_until_ ? rivals_until_.count() : -1);
}

}  // namespace lastseat::model
