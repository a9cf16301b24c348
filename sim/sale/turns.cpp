#include "sim/sale/turns.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "sim/sale/organiser.hpp"

namespace lastseat::sim {
namespace {

using Verb = Turn::Verb;

constexpr Topic turn_topic(Nature::plan, "turn");
constexpr std::uint32_t turn_options = 48;

// Common commands are repeated, so that random runs draw them more often.
constexpr std::array turn_verbs = {
    Verb::skip,          Verb::hold,         Verb::pay,         Verb::release,   Verb::wait,
    Verb::decline,       Verb::open_page,    Verb::finish_page, Verb::come_back, Verb::browse,
    Verb::refund_ticket, Verb::cancel_event, Verb::hold,        Verb::hold,      Verb::hold,
    Verb::hold,          Verb::pay,          Verb::wait,        Verb::wait,      Verb::open_page,
    Verb::finish_page};

// Long enough for a webhook, which may take two seconds, to arrive and for its work to be done.
constexpr Duration turn_pause = 4s;
// A service whose clock counts whole seconds sees a deadline pass this much later.
constexpr Duration coarse_tick = 1s;

constexpr Name name_of_turn(std::size_t index) { return (Name() / "turn")[index]; }

class TurnTaker {
 public:
  TurnTaker(const Shop& shop, std::uint32_t buyers)
      : shop_(shop), stage_(shop.stage), buyers_(std::min(buyers, Turn::most_buyers)) {}

  Task<void> take_all() {
    for (std::uint32_t index = 0; index < Turn::most_turns && buyers_ > 0; ++index) {
      const Name name = name_of_turn(index);
      const Verb verb =
          turn_verbs.at(stage_.choose({name / "verb", turn_topic, turn_verbs.size(), 800}));
      if (verb == Verb::skip) continue;
      Turn turn{verb};
      turn.who = stage_.choose({name / "who", turn_topic, turn_options, 600});
      turn.seat = stage_.choose({name / "seat", turn_topic, turn_options, 600});
      turn.extra = stage_.choose({name / "extra", turn_topic, turn_options, 600});
      co_await keep_clear_of_deadlines();
      co_await take(name, turn);
    }
    // A name must not rest on an id, since a service need not make the same ones twice.
    std::uint64_t looks = 0;
    for (const Placed& order : orders_) co_await look((Name() / "final look")[++looks], order);
  }

 private:
  struct Placed {
    std::uint32_t buyer = 0;
    impl::BookingId id{};
    Instant deadline;
    std::string payment;  // Open on the provider's page.
  };

  Client client_of(std::uint32_t buyer) const {
    return {stage_, {traces::Role::buyer, buyer}, buyer - 1, shop_.scenario.buyers.patience};
  }

  // Waits out any near deadline, since a hold that expires in mid-turn makes two replies legal.
  Task<void> keep_clear_of_deadlines() {
    for (const Placed& order : orders_) {
      const Duration left = order.deadline - stage_.now();
      if (left >= -coarse_tick && left < 2 * turn_pause)
        co_await stage_.sleep(left + coarse_tick + 1ms);
    }
  }

  Task<void> take(Name name, Turn turn) {
    const Scenario::Sale& sale = shop_.scenario.sale;
    if (turn.verb == Verb::hold) {
      co_await hold(name, turn);
    } else if (turn.verb == Verb::wait) {
      co_await stage_.sleep(sale.hold_for / 2 + 1s);
    } else if (turn.verb == Verb::browse && !shop_.counted()) {
      const Client client = client_of(1 + turn.who % buyers_);
      impl::Request request{.body = impl::SeatMapRequest{shop_.event}};
      co_await client.send(name, std::move(request));
    } else if (turn.verb == Verb::cancel_event && sale.cancelled) {
      const Client client = organiser(shop_);
      impl::Request request{.body = impl::CancelEventRequest{shop_.event}};
      co_await client.insist(name, std::move(request));
      co_await stage_.sleep(sale.settle_for);
    } else if (!orders_.empty()) {
      Placed& order = orders_[orders_.size() - 1 - turn.who % orders_.size()];
      co_await act_on(name, turn, order);
      co_await stage_.sleep(turn_pause);
      co_await look(name / "look", order);
    }
  }

  Task<void> hold(Name name, Turn turn) {
    const Scenario& scenario = shop_.scenario;
    const std::uint32_t buyer = 1 + turn.who % buyers_;
    if (std::ranges::count(orders_, buyer, &Placed::buyer) == Turn::most_orders_each) co_return;
    const Client client = client_of(buyer);
    const Shop::Admission admission = co_await shop_.wait_in_room(client, name / "queue", 0s);
    if (admission != Shop::Admission::admitted) co_return;

    const std::uint32_t seats = std::min(scenario.sale.seats, Turn::most_seats);
    const std::uint32_t count = 1 + turn.extra % std::min(scenario.buyers.max_group, seats);
    impl::Request request = shop_.hold_request(name, 1 + turn.seat % (seats - count + 1), count);
    if (scenario.buyers.same_keys)
      request.idempotency_key = shared_key(holds_asked_.at(buyer - 1)++);
    const impl::Response response = co_await client.send(name, std::move(request));
    if (response.status != 201 || !response.booking) co_return;
    orders_.push_back({buyer, response.booking->id, response.booking->expires_at});
  }

  Task<void> act_on(Name name, Turn turn, Placed& order) {
    const Client client = client_of(order.buyer);
    impl::Request request;
    if (turn.verb == Verb::pay || turn.verb == Verb::decline) {
      co_await shop_.pay(client, name, order.id,
                         turn.verb == Verb::pay ? impl::good_card : impl::declined_card);
    } else if (turn.verb == Verb::release) {
      request.body = impl::ReleaseRequest{order.id};
      co_await client.send(name, std::move(request));
    } else if (turn.verb == Verb::come_back) {
      request.body = impl::ReturnRequest{order.id};
      co_await client.send(name, std::move(request));
    } else if (turn.verb == Verb::open_page) {
      request.body = impl::PaymentRequest{order.id};
      const impl::Response response = co_await client.send(name, std::move(request));
      if (response.payment) order.payment = response.payment->id;
    } else if (turn.verb == Verb::finish_page && !order.payment.empty()) {
      impl::ProviderCall confirm{.operation = impl::ProviderCall::Operation::confirm_payment,
                                 .payment = order.payment,
                                 .payment_method = std::string(impl::good_card)};
      co_await shop_.provider(name, std::move(confirm));
    } else if (turn.verb == Verb::refund_ticket && shop_.scenario.sale.ticket_refunds) {
      impl::Response response = co_await look(name / "find", order);
      if (!response.booking) co_return;
      std::vector<impl::Ticket>& tickets = response.booking->tickets;
      std::erase_if(tickets, [](const impl::Ticket& ticket) { return ticket.voided; });
      if (tickets.empty()) co_return;
      co_await refund_ticket(shop_, name, order.id, tickets[turn.seat % tickets.size()].id);
    }
  }

  Task<impl::Response> look(Name name, const Placed& order) {
    co_await keep_clear_of_deadlines();
    const Client client = client_of(order.buyer);
    impl::Request request{.body = impl::BookingRequest{order.id}};
    co_return co_await client.send(name, std::move(request));
  }

  const Shop& shop_;
  Stage& stage_;
  std::uint32_t buyers_;
  std::array<std::uint32_t, Turn::most_buyers> holds_asked_{};
  std::vector<Placed> orders_;  // In order of deadline.
};

}  // namespace

Task<void> take_turns(const Shop& shop, std::uint32_t buyers) {
  TurnTaker taker(shop, buyers);
  co_await taker.take_all();
}

std::vector<traces::Choice> choices_for(std::span<const Turn> turns) {
  std::vector<traces::Choice> choices;
  const auto add = [&](Name name, std::uint32_t value) {
    if (value != 0)
      choices.push_back({name.hash, value, turn_topic.nature, std::string(turn_topic.name)});
  };
  for (std::size_t index = 0; index < turns.size(); ++index) {
    const Name name = name_of_turn(index);
    add(name / "verb", static_cast<std::uint32_t>(turns[index].verb));
    add(name / "who", turns[index].who % turn_options);
    add(name / "seat", turns[index].seat % turn_options);
    add(name / "extra", turns[index].extra % turn_options);
  }
  return choices;
}

}  // namespace lastseat::sim
