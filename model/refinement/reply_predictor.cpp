#include "model/refinement/reply_predictor.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "traces/names.hpp"

namespace lastseat::model {

constexpr Time slowest_answer = std::chrono::seconds(1);

namespace {

// Whether the event shows that a payment or a recall has yet to be acted on. The liveness
// properties require that it will be.
bool shows_lag(const Event& event, const Facts& facts) {
  const auto awaits_void = [&](const Order& order) {
    const bool cancelled = facts.cancellation() != Progress::unasked;
    return order.valid_tickets() > (cancelled ? 0 : order.firm_tickets());
  };
  if (event.kind == Kind::asked && event.route == Route::hold)
    return std::ranges::any_of(facts.orders(), awaits_void);
  const Order* const order = facts.order();
  if (event.kind != Kind::answered || event.route != Route::booking || order == nullptr)
    return false;
  if (event.standing == Standing::sold) return awaits_void(*order);
  return order->tickets.empty() && (order->charged() > order->refunded() || order->authorization);
}

}  // namespace

MaybeMismatch ReplyPredictor::observe(const Event& event, const Facts& facts, const Names& names) {
  const traces::Terms& terms = facts.terms();
  // After a request that was shed, or on a slow service, work may go on during the next turn.
  const bool answer = event.kind == Kind::answered || event.kind == Kind::webhook_answered;
  over_ |= event.kind == Kind::fault || event.kind == Kind::shed || facts.past_last_call() ||
           (answer && (event.status == 0 || event.status == 503 ||
                       event.time - facts.request().asked_at > slowest_answer));
  over_ |= terms.may_lag && shows_lag(event, facts);
  if (over_) return {};
  if (!specification_) {
    specification_.emplace(
        Rules{.buyers = buyers,
              .orders_each = orders_each,
              .seats = std::min(terms.seats, terms.counted ? most_units : most_seats),
              .limit = terms.limit,
              .counted = terms.counted,
              .cancellation = true,
              .ticket_refunds = true});
  }
  expire_holds(facts);

  const std::optional<std::uint32_t> slot = slot_of(facts.order());
  std::string_view expected;
  if (event.kind == Kind::answered && event.route == Route::hold) {
    expected = hold(event, facts);
  } else if (event.route == Route::cancel_event && succeeded(event)) {
    cancel_event();
  } else if (!slot) {
    return {};
  } else if (event.kind == Kind::answered) {
    expected = answer_about(*slot, event, facts);
  } else if (event.kind == Kind::asked && event.route == Route::pay) {
    payment_allowed_ = sale_.orders.at(*slot).life.phase == Phase::held;
    attempt({Step::pay, *slot});
  } else if (event.kind == Kind::declined && terms.release_on_decline) {
    attempt({Step::release, *slot});
  } else if (event.kind == Kind::charged ||
             (event.kind == Kind::authorized && sale_.orders.at(*slot).life.phase == Phase::held)) {
    // A late authorisation is only cancelled, so its order is never refunded.
    // A payment may begin with its hold, and then no request tells of it.
    if (Funds& funds = sale_.orders.at(*slot).life.funds; funds == Funds::unpaid)
      funds = Funds::paying;
    attempt({Step::charge, *slot});
    if (sale_.orders.at(*slot).life.phase == Phase::held) attempt({Step::honour, *slot});
  }
  if (expected.empty()) return {};

  const std::string said = event.standing == Standing::unsaid
                               ? ""
                               : fmt::format(" ({})", traces::stored_name(event.standing));
  Mismatch mismatch{fmt::format("{} was answered {}{}, where the specification says {}",
                                names.request(event), event.status, said, expected),
                    {facts.request().asked_event}};
  for (const Order& order : facts.orders()) {
    if (event.route == Route::hold || &order == facts.order())
      mismatch.evidence.push_back(order.granted_event);
  }
  if (event.route != Route::hold) {
    for (const Ticket& ticket : facts.order()->tickets)
      mismatch.evidence.push_back(ticket.recall_event);
  }
  return mismatch;
}

bool ReplyPredictor::attempt(Command command) {
  const std::optional<Sale> next = specification_->apply(sale_, command);
  if (next) sale_ = *next;
  return next.has_value();
}

void ReplyPredictor::expire_holds(const Facts& facts) {
  for (std::uint32_t slot = 0; slot < most_orders; ++slot) {
    const std::optional<std::size_t> index = orders_.at(slot);
    if (index && facts.orders()[*index].deadline <= facts.now()) attempt({Step::expire, slot});
  }
}

void ReplyPredictor::revoke(std::uint32_t slot, std::uint32_t seat) {
  const Stock stock = sale_.orders.at(slot).stock;
  const auto ticket = static_cast<Stock>(seat == 0 ? std::bit_floor(stock) : 1U << (seat - 1));
  if ((stock & ticket) != 0) attempt({Step::revoke, slot, ticket});
}

void ReplyPredictor::cancel_event() {
  attempt({Step::cancel_event});
  for (std::uint32_t slot = 0; slot < most_orders; ++slot) {
    attempt({Step::release, slot});
    attempt({Step::revoke, slot, sale_.orders.at(slot).stock});
  }
}

std::optional<std::uint32_t> ReplyPredictor::slot_of(const Order* order) const {
  for (std::uint32_t slot = 0; slot < most_orders && order != nullptr; ++slot) {
    if (orders_.at(slot) == order->index) return slot;
  }
  return std::nullopt;
}

std::string_view ReplyPredictor::hold(const Event& answer, const Facts& facts) {
  const bool at_the_door = answer.status == 403 && facts.terms().room_size > 0;
  if (at_the_door || answer.status == 429) return {};
  std::uint32_t slot = (answer.buyer - 1) * orders_each;
  while (orders_.at(slot)) ++slot;
  std::uint32_t stock = (1U << answer.quantity) - 1;
  for (const std::uint32_t seat : answer.seats) stock |= 1U << (seat - 1);

  if (!attempt({Step::hold, slot, static_cast<Stock>(stock)})) {
    return answer.status / 100 == 4 ? "" : "that it must be refused";
  }
  if (!facts.is_news()) return "that it must be granted";
  orders_.at(slot) = facts.order()->index;
  const Time start = answer.deadline - facts.terms().hold_for;
  const bool on_time =
      facts.request().asked_at - clock_slack <= start && start <= answer.time + clock_slack;
  return on_time ? "" : "that the hold ends at another time";
}

std::string_view ReplyPredictor::answer_about(std::uint32_t slot, const Event& answer,
                                              const Facts& facts) {
  const Life& life = sale_.orders.at(slot).life;
  if (answer.status == 429) return {};
  if (answer.route == Route::release) {
    const bool released = attempt({Step::release, slot});
    const bool ever_sold = life.phase == Phase::sold || !facts.order()->tickets.empty();
    if (ever_sold) return answer.status == 409 ? "" : "409";
    return succeeded(answer) || (!released && answer.status == 409) ? "" : "200";
  }
  if (answer.route == Route::pay) {
    if (!payment_allowed_) return answer.status == 409 ? "" : "409";
    return succeeded(answer) || answer.status == 402 ? "" : "that the payment may start";
  }
  if (!succeeded(answer)) return "200";
  if (answer.route == Route::refund_ticket) revoke(slot, facts.ticket()->seat);
  if (answer.route != Route::booking) return {};

  // The service may honour or refund a late payment, if the specification allows its choice.
  if (answer.standing != Standing::sold || !attempt({Step::honour, slot})) {
    attempt({Step::turn_down, slot});
  }
  const Standing standing = standing_of(life);
  // Some shops say only whether a booking is sold.
  if (answer.standing == Standing::unsaid && standing != Standing::sold) return {};
  return answer.standing == standing ? "" : traces::stored_name(standing);
}

std::uint64_t ReplyPredictor::state_hash() const {
  if (over_) return 0;
  std::uint64_t hash = hash_of(sale_.cancelled, payment_allowed_);
  for (const Sale::Order& order : sale_.orders) {
    hash = hash_of(hash, order.life.phase, order.life.funds, order.stock);
  }
  return hash;
}

}  // namespace lastseat::model
