#include "model/facts/troubles.hpp"

#include <algorithm>

namespace lastseat::model {

namespace {

bool lasts_until(const auto& troubles, auto key, Time time) {
  const auto found = troubles.find(key);
  return found != troubles.end() && time <= found->second;
}

}  // namespace

void Troubles::note(const Event& fault, const Order* order) {
  using enum traces::Fault;
  const Time end = std::max(fault.time, fault.deadline) + aftermath;
  const auto extend = [&](Time& until) { until = std::max(until, end); };
  if (fault.fault == provider_error) {
    extend(provider_until_[fault.booking]);
    if (order == nullptr || fault.time < order->deadline) return;
    if (order->seats.empty()) extend(takeover_until_[0]);
    for (const std::uint32_t seat : order->seats) extend(takeover_until_[seat]);
  } else if (fault.fault == network && fault.actor.role == traces::Role::world && fault.task != 0) {
    extend(cut_off_until_);
  } else if (fault.fault == crash || fault.fault == pause || fault.fault == network ||
             fault.fault == redis_loss || fault.fault == failover) {
    extend(disturbed_until_);
  }
}

bool Troubles::explain(const Event& answer, Time asked_at) const {
  return disturbed(asked_at) || (answer.status == 0 && asked_at <= cut_off_until_) ||
         provider_explains(answer, asked_at);
}

bool Troubles::provider_explains(const Event& answer, Time asked_at) const {
  if (answer.route == Route::seat_map || answer.route == Route::queue) return false;
  if (answer.route == Route::hold) {
    // A service may cancel a lapsed hold's payment before it gives the seat away.
    const auto troubled = [&](std::uint32_t seat) {
      return lasts_until(takeover_until_, seat, asked_at);
    };
    // It may also open the payment with the hold, before any booking is known.
    return lasts_until(provider_until_, 0, asked_at) ||
           (answer.seats.empty() ? troubled(0) : std::ranges::any_of(answer.seats, troubled));
  }
  if (answer.route == Route::cancel_event) {
    return std::ranges::any_of(provider_until_,
                               [&](const auto& trouble) { return asked_at <= trouble.second; });
  }
  // The provider replays a saved 500 to a write for as long as it keeps the idempotency key.
  const bool writes = answer.route == Route::pay || answer.route == Route::release ||
                      answer.route == Route::refund_ticket;
  return lasts_until(provider_until_, 0, asked_at) ||
         (answer.booking != 0 &&
          lasts_until(provider_until_, answer.booking, writes ? Time::min() : asked_at));
}

std::uint64_t Troubles::state_hash(Time since) const {
  const auto blur = [&](Time until) { return since <= until ? until.count() : -1; };
  std::uint64_t sum = hash_of(blur(disturbed_until_), blur(cut_off_until_));
  for (const auto& [booking, until] : provider_until_) sum += hash_of(1, booking, blur(until));
  for (const auto& [seat, until] : takeover_until_)
    sum += since <= until ? hash_of(2, seat, until.count()) : 0;
  return sum;
}

}  // namespace lastseat::model
