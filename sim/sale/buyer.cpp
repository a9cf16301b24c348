#include "sim/sale/buyer.hpp"

#include <algorithm>

#include "sim/sale/organiser.hpp"
#include "sim/sale/outsiders.hpp"
#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {
namespace {

using impl::BookingView;
using impl::Request;
using impl::Response;

constexpr Topic arrival_topic(Nature::plan, "arrival");
constexpr Topic seat_topic(Nature::plan, "seat");
constexpr Topic spread_topic(Nature::plan, "spread");
constexpr Topic group_topic(Nature::plan, "group");
constexpr Topic orders_topic(Nature::plan, "orders");
constexpr Topic abandon_topic(Nature::plan, "abandon");
constexpr Topic refund_topic(Nature::plan, "ticket-refund");
constexpr Topic browse_topic(Nature::detour, "browse");
constexpr Topic try_again_topic(Nature::detour, "try-again");
constexpr Topic other_seat_topic(Nature::detour, "other-seat");
constexpr Topic second_go_topic(Nature::detour, "second-go");
// Shrinks first, like a drawn key, since one buyer with two bookings is no simpler than two buyers.
constexpr Topic second_booking_topic(Nature::sale, "second-go");
constexpr Topic double_click_topic(Nature::detour, "double-click");
constexpr Topic cancel_topic(Nature::detour, "cancel");
constexpr Topic dawdle_topic(Nature::detour, "dawdle");
constexpr Topic decline_topic(Nature::detour, "decline");
constexpr Topic page_topic(Nature::detour, "pay-at-provider");
constexpr Topic return_topic(Nature::detour, "return");
constexpr Topic seat_twice_topic(Nature::detour, "seat-twice");
constexpr Topic queue_again_topic(Nature::detour, "queue-again");
constexpr Topic hesitation_topic(Nature::timing, "hesitation");

// In an exhaustive search, how long a buyer takes to act on the answer to a hold. Without it every
// step of a rival's request would be tried against every step of the payment.
constexpr Duration think_time = 1500ms;

constexpr Duration just_after = 1s;

constexpr std::uint32_t most_tries = 3;

// Bots are spread evenly through the crowd.
traces::Role role_of(const Scenario& scenario, std::uint64_t identity) {
  const std::uint64_t percent = scenario.buyers.bots;
  const bool is_bot = identity * percent / 100 != (identity - 1) * percent / 100;
  return is_bot ? traces::Role::bot : traces::Role::buyer;
}

std::uint64_t input_hash_of(const BookingView& booking) {
  return traces::hash_of(booking.id, booking.expires_at.time_since_epoch().count());
}

}  // namespace

Buyer::Buyer(const Shop& shop, std::uint32_t identity, std::uint32_t number, std::uint32_t& present)
    : shop_(shop),
      stage_(shop.stage),
      identity_(identity),
      name_((Name() / "buyer")[identity]),
      client_(shop.stage, {role_of(shop.scenario, identity), number}, identity - 1,
              shop.scenario.buyers.patience),
      present_(present) {}

void Buyer::start(const Shop& shop, std::uint32_t identity, std::uint32_t number,
                  std::uint32_t& present, Duration delay) {
  ++present;
  const auto buyer = std::make_shared<Buyer>(shop, identity, number, present);
  buyer->open_tab(buyer->name_, 0, buyer->visit(), delay);
}

template <class T>
void Buyer::open_tab(Name name, std::uint64_t given, Task<T> task, Duration after) {
  ++open_tabs_;
  Task<void> tab = run_tab(shared_from_this(), std::move(task));
  if (after > 0s) return stage_.spawn_after(after, name / "tab", given, std::move(tab));
  stage_.spawn(name / "tab", given, std::move(tab));
}

template <class T>
Task<void> Buyer::run_tab(std::shared_ptr<Buyer> buyer, Task<T> task) {
  co_await std::move(task);
  buyer->stage_.touch(buyer->name_.hash, true);
  if (--buyer->open_tabs_ > 0) co_return;
  buyer->client_.leave();
  --buyer->present_;
}

bool Buyer::detours(Name name, const Topic& topic, std::uint32_t odds) {
  return stage_.choose({name[topic.hash], topic, 2, odds}) != 0;
}

bool Buyer::sometimes(Name name, const Topic& topic, std::uint32_t odds) {
  return !stage_.exhaustive() && detours(name, topic, odds);
}

Duration Buyer::arrival() {
  if (shop_.scenario.buyers.rate != 0) return {};
  // Symmetry reduction: buyers are interchangeable, so buyer 1 always arrives first.
  if (stage_.exhaustive() && identity_ == 1) return {};
  // Concurrent arrivals may be admitted in any order, so fairness is tested with spaced ones.
  if (stage_.exhaustive() && shop_.scenario.sale.room_size != 0 &&
      stage_.choose({name_ / "out of line", arrival_topic, 2, 500}) == 0) {
    return 1ms * identity_;
  }
  // Arrivals are aimed at the opening, at the first payments and at the first holds' expiry.
  const Duration hold_for = shop_.scenario.sale.hold_for;
  const Duration paying = stage_.exhaustive() ? think_time : 10ms;
  const std::array<Duration, 9> moments = {
      0s,           hold_for + just_after, paying, 3ms, 30ms, hold_for, hold_for + just_after + 3ms,
      hold_for / 2, 2 * hold_for + 2s};
  return stage_.pick(name_ / "arrival", arrival_topic, moments, 3, 550);
}

Task<void> Buyer::visit() {
  if (!shop_.buyers_pay()) {
    Request request = shop_.hold_request(name_, 1, 1);
    if (shop_.scenario.buyers.same_keys) request.idempotency_key = shared_key(0);
    co_await client_.send(name_ / "hold", std::move(request));
    co_return;
  }
  const Duration wait = arrival();
  if (wait == shop_.scenario.sale.hold_for + just_after) {
    // Choosing as late as possible lets a search share the states before the choice.
    co_await stage_.sleep(wait - 2 * just_after);
    const bool early = stage_.choose({name_ / "early", arrival_topic, 2, 150}) != 0;
    if (!early) co_await stage_.sleep(2 * just_after);
  } else if (wait > 0s) {
    co_await stage_.sleep(wait);
  }
  if (shop_.scenario.sale.room_size == 0) co_return co_await go_shopping();
  // A crowd expects a long wait.
  const Duration extra = shop_.scenario.buyers.rate != 0 ? 1h : 0h;
  co_await queue(0, stage_.now() + 3 * shop_.scenario.sale.hold_for + extra);
}

// Each poll is a task of its own, so that a million people can wait without a coroutine stack each.
Task<void> Buyer::queue(std::uint32_t poll, Instant give_up) {
  const Shop::Turn turn = co_await shop_.poll_room(client_, name_ / "queue", poll, give_up);
  if (turn.admission == Shop::Admission::admitted) co_await go_shopping();
  if (turn.admission != Shop::Admission::waiting) co_return;
  open_tab((name_ / "poll")[poll], traces::hash_of(give_up.time_since_epoch().count()),
           queue(poll + 1, give_up), turn.wait);
}

Task<void> Buyer::go_shopping() {
  if (!shop_.counted() && detours(name_, browse_topic, 200)) {
    Request request{.body = impl::SeatMapRequest{shop_.event}};
    co_await client_.send(name_ / "map", std::move(request));
  }
  const std::uint32_t most = shop_.scenario.buyers.orders;
  const std::uint32_t extra =
      most > 1 ? stage_.choose({name_ / "orders", orders_topic, most, 600}) : 0;
  for (std::uint32_t index = 1; index <= extra; ++index) {
    open_tab((name_ / "order")[index], 0, order(index));
  }
  co_await order(0);
}

Task<void> Buyer::order(std::uint32_t index) {
  const Name name = (name_ / "order")[index];
  // After a crowded waiting room, buyers read the map instead of guessing a seat.
  const Scenario& scenario = shop_.scenario;
  const bool uses_map =
      scenario.buyers.rate != 0 && scenario.sale.room_size != 0 && !shop_.counted();
  const bool may_move = scenario.buyers.rate == 0 && !shop_.counted() && scenario.sale.seats > 1;
  bool moves = false;
  for (std::uint32_t tries = 0; tries < most_tries; ++tries) {
    // In real time a few stragglers would double the length of the sale.
    if (stage_.runs_are_few() && tries > 0 && scenario.buyers.rate == 0 &&
        stage_.now() > stage_.opening() + 2 * scenario.sale.hold_for)
      co_return;
    const Name attempt = name[tries];
    Gap gap;
    if (uses_map || moves) gap = co_await find_gap(attempt);
    if (moves && gap.length == 0) co_return;
    const std::uint32_t wanted = group_size(attempt);
    const std::uint32_t units = moves ? std::min(wanted, gap.length) : wanted;
    Response response = co_await hold(attempt, index * most_tries + tries, units, gap.first);
    if (response.status == 201 && response.booking) {
      if (stage_.exhaustive()) co_await stage_.sleep(think_time);
      const bool gave_up = co_await decide(attempt, std::move(*response.booking), units);
      moves = false;
      // One buyer's two holds on a seat show whether the service can tell them apart.
      if (!gave_up || !sometimes(attempt, second_booking_topic, 600)) co_return;
      const std::array<Duration, 3> pauses = {200ms, 0s, scenario.sale.hold_for / 10};
      co_await stage_.sleep(stage_.pick(attempt / "second go", hesitation_topic, pauses, 1, 500));
      continue;
    }
    const bool shop_is_down = response.status == 0 || response.status >= 500;
    if (shop_is_down && scenario.buyers.rate == 0 && sometimes(attempt, second_go_topic, 600)) {
      co_await stage_.sleep(scenario.sale.hold_for / 10);
      continue;
    }
    if (response.status != 409) co_return;
    moves = !detours(attempt, try_again_topic, 300);
    // Most refused buyers look for another seat, so that the run exercises more payments.
    if (moves && !(may_move && sometimes(attempt, other_seat_topic, 800))) co_return;
    if (moves) continue;
    // Whoever was turned away by a lock in Redis may come back just as it lapses.
    const std::optional<Duration> lapse = stage_.until_a_key_expires();
    const std::array<Duration, 4> waits = {stage_.exhaustive() ? think_time : 200ms,
                                           lapse.value_or(10s), shop_.scenario.sale.hold_for, 10s};
    co_await stage_.sleep(
        stage_.pick(attempt / "wait", hesitation_topic, waits, lapse ? 2 : 1, 600));
  }
}

Task<Buyer::Gap> Buyer::find_gap(Name name) {
  Request request{.body = impl::SeatMapRequest{shop_.event}};
  Response map = co_await client_.send(name / "map", std::move(request));
  std::erase_if(map.seats, [](const impl::SeatView& seat) { return !seat.available; });
  Gap gap;
  if (map.seats.empty()) co_return gap;
  const std::size_t index = name.hash % map.seats.size();
  gap.first = seat_number(map.seats[index].code);
  const std::uint32_t most = gap.first == 0 ? 0 : shop_.scenario.buyers.max_group;
  while (gap.length < most && index + gap.length < map.seats.size() &&
         seat_number(map.seats[index + gap.length].code) == gap.first + gap.length) {
    ++gap.length;
  }
  co_return gap;
}

std::uint32_t Buyer::group_size(Name name) {
  const std::uint32_t most = std::min(shop_.scenario.buyers.max_group, shop_.scenario.sale.seats);
  return 1 + (most > 1 ? stage_.choose({name / "group", group_topic, most, 700}) : 0);
}

Task<Response> Buyer::hold(Name name, std::uint32_t serial, std::uint32_t count,
                           std::uint32_t seen_free) {
  const Scenario& scenario = shop_.scenario;
  const std::uint32_t places = shop_.counted() ? 1 : scenario.sale.seats - count + 1;
  std::uint64_t place = places > 1 ? stage_.choose({name / "seat", seat_topic, places, 550}) : 0;
  // A large crowd spreads over all seats. A few buyers compete for the first ones.
  if (scenario.buyers.rate != 0) place += name.hash % places;
  // If all buyers want one seat only one pays, so some are spread over other seats.
  if (scenario.buyers.rate == 0 && places > 1 && sometimes(name, spread_topic, 700))
    place += std::uint64_t{identity_ - 1 + serial} * count;
  if (seen_free != 0) place = std::min(seen_free, places) - 1;
  Request request = shop_.hold_request(name, 1 + static_cast<std::uint32_t>(place % places), count);
  if (scenario.buyers.same_keys) request.idempotency_key = shared_key(serial);
  std::vector<std::string>& codes = std::get<impl::HoldRequest>(request.body).seat_codes;
  if (codes.size() > 1 && stage_.choose({name / "backwards", group_topic, 2, 500}) != 0) {
    std::ranges::reverse(codes);
  }
  if (!codes.empty() && scenario.buyers.max_group > 1 && sometimes(name, seat_twice_topic, 30))
    codes.push_back(codes.front());
  if (detours(name / "hold", double_click_topic, 100)) {
    open_tab(name / "hold again", fingerprint(request),
             client_.send(name / "hold again", request, 1));
  }
  return client_.insist(name / "hold", std::move(request));
}

Task<bool> Buyer::decide(Name name, BookingView booking, std::int64_t units) {
  co_await intrude_on_hold(shop_, client_, name, booking.id, units);
  if (stage_.choose({name / "abandon", abandon_topic, 2, 120}) != 0) co_return true;
  bool releases = false;
  enum Cancel : std::uint32_t { never, instead_of_paying, while_paying, forms };
  if (const std::uint32_t cancel = stage_.choose({name / "cancel", cancel_topic, forms, 120})) {
    Request request{.body = impl::ReleaseRequest{booking.id}};
    open_tab(name / "release", input_hash_of(booking),
             client_.insist(name / "release", std::move(request)));
    if (cancel == instead_of_paying) co_return true;
    releases = true;
  } else if (detours(name, dawdle_topic, 150)) {
    constexpr std::array<Duration, 5> margins = {500ms, 25ms, 10ms, 3ms, -1s};
    const Duration margin = stage_.pick(name / "margin", hesitation_topic, margins, 1, 800);
    co_await stage_.sleep(booking.expires_at - margin - stage_.now());
  }
  co_await check_out(name, std::move(booking));
  co_return releases;
}

Task<void> Buyer::check_out(Name name, BookingView booking) {
  enum Decline : std::uint32_t { never, then_another_card, then_leave, forms };
  if (const std::uint32_t decline = stage_.choose({name / "decline", decline_topic, forms, 200})) {
    co_await shop_.pay(client_, name / "bad card", booking.id, impl::declined_card);
    if (decline == then_leave) co_return;
    constexpr std::array<Duration, 2> fumbles = {1s, 2ms};
    co_await stage_.sleep(human(stage_.pick(name / "fumble", hesitation_topic, fumbles, 1, 400)));
  }
  if (detours(name / "pay", double_click_topic, 150)) {
    open_tab(name / "pay again", input_hash_of(booking),
             shop_.pay(client_, name / "pay again", booking.id, impl::good_card));
  }
  if (shop_.scenario.sale.room_size != 0 && sometimes(name, queue_again_topic, 100)) {
    open_tab(name / "queue again", 0, shop_.poll_room(client_, name / "queue again", 0, {}));
  }
  const bool on_page = detours(name, page_topic, 120);
  constexpr std::array<Duration, 2> typing = {2s, 5ms};
  const Duration delay =
      on_page ? human(stage_.pick(name / "typing", hesitation_topic, typing, 1, 400)) : 0s;
  co_await shop_.pay(client_, name / "pay", booking.id, impl::good_card, on_page, delay);
  if (detours(name, return_topic, 400)) {
    // The webhook usually follows the charge by 20 ms.
    constexpr std::array<Duration, 4> redirects = {15ms, 0ms, 5ms, 3s};
    const Duration wait =
        human(stage_.pick(name / "redirect", hesitation_topic, redirects, 1, 600));
    if (wait > 0s) co_await stage_.sleep(wait);
    Request request{.body = impl::ReturnRequest{booking.id}};
    co_await client_.insist(name / "return", std::move(request));
  }
  co_await intrude_on_sale(shop_, client_, name, booking.id);
  if (shop_.scenario.sale.ticket_refunds &&
      stage_.choose({name / "refund", refund_topic, 2, 600}) != 0) {
    co_await ask_for_refund(name / "refund", booking.id);
  }
}

Task<void> Buyer::ask_for_refund(Name name, impl::BookingId booking) {
  co_await stage_.sleep(10s);
  Request request{.body = impl::BookingRequest{booking}};
  const Response response = co_await client_.insist(name / "look", std::move(request));
  if (!response.booking || response.booking->tickets.empty()) co_return;
  co_await refund_ticket(shop_, name, booking, response.booking->tickets.front().id);
}

}  // namespace lastseat::sim
