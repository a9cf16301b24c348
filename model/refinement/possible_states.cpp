#include "model/refinement/possible_states.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "traces/names.hpp"

namespace lastseat::model {

namespace {

using States = PossibleStates::States;
using Steps = PossibleStates::Steps;

constexpr int funds_count = static_cast<int>(Funds::refunded) + 1;
constexpr int life_count = (static_cast<int>(Phase::ended) + 1) * funds_count;

constexpr Life life_at(int index) {
  return {static_cast<Phase>(index / funds_count), static_cast<Funds>(index % funds_count)};
}

constexpr States only(Life life) {
  return States{1} << (static_cast<int>(life.phase) * funds_count + static_cast<int>(life.funds));
}

constexpr Steps only(Step step) { return Steps{1} << static_cast<int>(step); }

template <class Test>
constexpr States states_where(Test test) {
  States states = 0;
  for (int index = 0; index < life_count; ++index) {
    if (test(life_at(index))) states |= only(life_at(index));
  }
  return states;
}

constexpr States showing(Standing standing) {
  return states_where([=](Life life) { return standing_of(life) == standing; });
}

constexpr States held_states = showing(Standing::held);
constexpr States sold_states = showing(Standing::sold);
constexpr States ended_states = showing(Standing::released) | showing(Standing::refunded);
constexpr States charged_states = states_where([](Life life) { return life.funds >= Funds::paid; });
constexpr States any_state = ~States{0};

constexpr auto successors = [] {
  std::array<std::array<States, step_count>, life_count> table{};
  for (int index = 0; index < life_count; ++index) {
    for (int step = 0; step < step_count; ++step) {
      const std::optional<Life> next = after(life_at(index), static_cast<Step>(step));
      table.at(index).at(step) = next ? only(*next) : 0;
    }
  }
  return table;
}();

States reachable(States states, Steps steps) {
  for (States unvisited = states; unvisited != 0;) {
    const auto& row = successors[std::countr_zero(unvisited)];
    unvisited &= unvisited - 1;
    for (Steps rest = steps; rest != 0; rest &= rest - 1) {
      const States fresh = row[std::countr_zero(rest)] & ~states;
      states |= fresh;
      unvisited |= fresh;
    }
  }
  return states;
}

// The states in which the specification gives this status.
States states_answering(const Event& answer, bool paid_before) {
  if (answer.status == 429 || answer.route == Route::refund_ticket) return any_state;
  if (answer.route == Route::hold) return answer.status == 201 ? held_states : any_state;
  if (answer.route == Route::release) {
    if (succeeded(answer)) return ended_states;
    // A hold that is over already may be released again, or not.
    return answer.status == 409 ? sold_states | ended_states : 0;
  }
  if (answer.route == Route::pay) {
    const bool started = succeeded(answer) || answer.status == 402;
    if (!started && answer.status != 409 && answer.status != 410) return 0;
    // A repeated payment request may get the first one's result, or be refused because of it.
    if (paid_before) return any_state;
    return started ? held_states : sold_states | ended_states;
  }
  return succeeded(answer) ? any_state : 0;
}

std::string standings_text(States states) {
  std::string text;
  for (const Standing each :
       {Standing::held, Standing::sold, Standing::released, Standing::refunded}) {
    if ((states & showing(each)) == 0) continue;
    text += fmt::format("{}{}", text.empty() ? "" : " or ", traces::stored_name(each));
  }
  return text;
}

}  // namespace

void PossibleStates::reset() {
  by_order_.clear();
  when_asked_.clear();
}

Steps PossibleStates::enabled_steps(const Order& order, const OrderStates& tracked,
                                    const Facts& facts) {
  const bool cancelling = facts.cancellation() != Progress::unasked;
  Steps steps = only(Step::honour) | only(Step::turn_down) | only(Step::refund);
  if (facts.now() >= order.deadline) steps |= only(Step::expire);
  if (order.releasing || cancelling) steps |= only(Step::release);
  if (tracked.payments_asked > 0) steps |= only(Step::pay);
  if (order.has_paid()) steps |= only(Step::charge);
  if (cancelling || order.recalled_tickets() >= order.units) steps |= only(Step::revoke);
  return steps;
}

bool PossibleStates::narrow(States from, States seen, const Facts& facts) {
  OrderStates& tracked = by_order_[facts.order()->index];
  const Steps steps = enabled_steps(*facts.order(), tracked, facts);
  const States before = reachable(tracked.possible, steps);
  const States left = before & reachable(reachable(from, steps) & seen, steps);
  tracked.possible = left == 0 ? before : left;
  if (left != 0 && left != before) tracked.narrowed_event = facts.event_index();
  return left != 0;
}

MaybeMismatch PossibleStates::observe(const Event& event, const Facts& facts, const Names& names) {
  const Order* order = facts.order();
  if (order == nullptr || !order->granted) return {};
  if (order->index >= by_order_.size()) by_order_.resize(order->index + 1);
  OrderStates& tracked = by_order_[order->index];
  if (tracked.possible == 0) tracked.possible = only(*after({}, Step::hold));

  if (event.kind == Kind::asked) {
    if (event.route == Route::pay) tracked.payments_asked = std::min(tracked.payments_asked + 1, 2);
    when_asked_.insert_or_assign(event.task, tracked.possible);
  } else if (event.kind == Kind::answered) {
    return on_answered(event, facts, names);
  } else if (order->is_paid_by(event)) {
    if (tracked.payments_asked == 0) {
      // The history does not say when the payment began, so it may have been at once.
      tracked.payments_asked = 1;
      tracked.possible |= only(*after(*after({}, Step::hold), Step::pay));
    }
    if (narrow(tracked.possible, charged_states, facts)) return {};
    return Mismatch{fmt::format("{} was charged for {}, whose hold was over before they paid",
                                names.buyer(order->buyer), names.booking(order->id)),
                    {order->granted_event, tracked.narrowed_event}};
  } else if (event.kind == Kind::ticket_issued && facts.is_news()) {
    // A ticket may be slow to arrive, so it tells only that the order was sold at some time.
    const States ever = only(*after({}, Step::hold));
    const bool revocable = (enabled_steps(*order, tracked, facts) & only(Step::revoke)) != 0;
    if (narrow(ever, sold_states, facts) || (revocable && order->has_paid())) return {};
    return Mismatch{fmt::format("{} got {}, but {} could only be {}", names.buyer(order->buyer),
                                names.ticket(event.ticket), names.booking(order->id),
                                standings_text(tracked.possible)),
                    {order->granted_event, tracked.narrowed_event}};
  }
  return {};
}

MaybeMismatch PossibleStates::on_answered(const Event& event, const Facts& facts,
                                          const Names& names) {
  const Order& order = *facts.order();
  OrderStates& tracked = by_order_[order.index];
  // A hold request names no booking, so its answer may reflect any state since the hold began.
  States from = only(*after({}, Step::hold));
  if (const auto asked = when_asked_.find(event.task); asked != when_asked_.end()) {
    from = asked->second;
    when_asked_.erase(asked);
  }
  // A rate-limited payment request started nothing, so it excuses no later answer.
  if (event.route == Route::pay && event.status == 429 && tracked.payments_asked == 1 &&
      !order.has_paid()) {
    tracked.payments_asked = 0;
  }
  if (event.status == 0 || event.status >= 500) return {};

  const bool said = event.standing != Standing::unsaid;
  const States answering = states_answering(event, tracked.payments_asked > 1);
  // The status and the standing may have been read at different moments.
  const bool status_fits = narrow(from, answering, facts);
  if (status_fits && (!said || narrow(from, showing(event.standing), facts))) return {};
  const std::string answer = status_fits
                                 ? fmt::format("\"{}\"", traces::stored_name(event.standing))
                                 : std::to_string(event.status);
  return Mismatch{fmt::format("{} was answered {}, but the booking could only be {}",
                              names.request(event), answer, standings_text(tracked.possible)),
                  {order.granted_event, tracked.narrowed_event, facts.request().asked_event}};
}

std::uint64_t PossibleStates::state_hash(const Facts& facts) const {
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < by_order_.size(); ++index) {
    const OrderStates& tracked = by_order_[index];
    if (tracked.possible == 0) continue;
    const Order& order = facts.orders()[index];
    const States possible = reachable(tracked.possible, enabled_steps(order, tracked, facts));
    sum += hash_of(1, order.id, possible, tracked.payments_asked);
  }
  for (const auto& [task, states] : when_asked_) sum += hash_of(2, task, states);
  return sum;
}

}  // namespace lastseat::model
