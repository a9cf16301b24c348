#include "model/refinement/refinement.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace lastseat::model {

namespace {

// A success that grants nothing new must be the same buyer's own booking, shown again.
MaybeMismatch explain_repeat(const Event& event, const Facts& facts, const Names& names) {
  const Order* order = facts.order();
  if (order == nullptr || !order->granted) {
    return Mismatch{fmt::format("{} was answered {}, where a new hold needs 201 and a booking",
                                names.request(event), event.status),
                    {facts.request().asked_event}};
  }
  const bool own = event.buyer == 0 || event.buyer == order->buyer;
  if (own && order->units == units_of(event) && order->seats == seats_of(event)) return {};
  return Mismatch{fmt::format("{} was given {}, which is {}'s for {}", names.request(event),
                              names.booking(order->id), names.buyer(order->buyer),
                              names.stock(order->seats, order->units)),
                  {order->granted_event}};
}

// The organiser may lack the right (401, 403), ask too often (429) or be held to a policy (422).
// Any other refusal needs an earlier request that may have done the work already.
MaybeMismatch explain_organisers_refusal(const Event& event, const Facts& facts,
                                         const Names& names) {
  const int status = event.status;
  if (status / 100 != 4 || status == 401 || status == 403 || status == 422 || status == 429 ||
      facts.cancellation() != Progress::unasked) {
    return {};
  }
  const Ticket* ticket = facts.ticket();
  if (event.route == Route::refund_ticket && (ticket == nullptr || !ticket->firm())) return {};
  return Mismatch{
      fmt::format("{} was refused with {}, for no known reason", names.request(event), status),
      {facts.request().asked_event, ticket != nullptr ? ticket->issued_event : no_event}};
}

}  // namespace

void Refinement::reset() {
  possible_states_.reset();
  occupancy_.reset();
  claims_.reset();
  order_by_key_.clear();
  asked_after_cancellation_.clear();
}

MaybeMismatch Refinement::observe(const Event& event, const Facts& facts, const Names& names) {
  if (Claims::watched.contains(event.kind)) claims_.observe(event, facts);
  if (MaybeMismatch mismatch = occupancy_.observe(event, facts, names)) return mismatch;
  if (MaybeMismatch mismatch = possible_states_.observe(event, facts, names)) return mismatch;

  if (event.kind == Kind::asked && event.route == Route::hold &&
      facts.cancellation() == Progress::confirmed) {
    asked_after_cancellation_.insert(event.task);
  }
  if (event.kind != Kind::answered) return {};
  if (event.route == Route::hold) {
    MaybeMismatch mismatch = facts.is_news()    ? explain_grant(event, facts, names)
                             : succeeded(event) ? explain_repeat(event, facts, names)
                                                : explain_refusal(event, facts, names);
    asked_after_cancellation_.erase(event.task);
    return mismatch;
  }
  if (event.route == Route::cancel_event || event.route == Route::refund_ticket)
    return explain_organisers_refusal(event, facts, names);
  if (event.route == Route::queue && event.status == 410 && !claims_.may_have_sold_out(facts) &&
      facts.cancellation() == Progress::unasked) {
    return Mismatch{fmt::format("{} was told \"sold out\" before all of the stock was asked for",
                                names.buyer(event.buyer)),
                    {facts.request().asked_event}};
  }
  return {};
}

MaybeMismatch Refinement::explain_grant(const Event& event, const Facts& facts,
                                        const Names& names) {
  if (asked_after_cancellation_.contains(event.task) && !claims_.obstacles().repeat) {
    return Mismatch{
        fmt::format("{} was granted after the event was cancelled", names.request(event)),
        {facts.cancellation_event(), facts.request().asked_event}};
  }
  if (event.key == 0) return {};
  const auto [entry, fresh] =
      order_by_key_.try_emplace(std::pair(event.buyer, event.key), facts.order()->index);
  if (fresh) return {};
  const Order& first = facts.orders()[entry->second];
  return Mismatch{
      fmt::format("{} was sent twice with one idempotency key, and made {} and {}",
                  names.request(event), names.booking(first.id), names.booking(event.booking)),
      {first.granted_event}};
}

MaybeMismatch Refinement::explain_refusal(const Event& event, const Facts& facts,
                                          const Names& names) const {
  // The clean-conflict property judges server errors, and a 429 is always allowed.
  if (event.status == 0 || event.status >= 500 || event.status == 429) return {};
  if (std::ssize(event.seats) > units_of(event)) return {};  // It names a seat twice.
  const Claims::Obstacles obstacles = claims_.obstacles();
  const bool conflict = event.status == 409 || event.status == 410;
  const bool forbidden = event.status == 403 || event.status == 422;
  if (conflict && (obstacles.any() || facts.cancellation() != Progress::unasked)) return {};
  if (forbidden && obstacles.limit) return {};
  if (event.status == 403 && facts.terms().room_size > 0) return {};

  Mismatch mismatch{
      fmt::format("{} was refused with {}, {}", names.request(event), event.status,
                  conflict ? "though nothing could have been in its way" : "for no known reason"),
      {facts.request().asked_event}};
  // The evidence is the earlier holds on the same stock.
  for (const Order& order : facts.orders()) {
    const bool related = event.seats.empty() ||
                         std::ranges::find_first_of(order.seats, event.seats) != order.seats.end();
    if (related) mismatch.evidence.push_back(order.granted_event);
  }
  return mismatch;
}

std::uint64_t Refinement::state_hash(const Facts& facts) const {
  std::uint64_t late = 0;
  for (const std::uint64_t task : asked_after_cancellation_) late += hash_of(task);
  return hash_of(possible_states_.state_hash(facts), claims_.state_hash(facts), late);
}

}  // namespace lastseat::model
