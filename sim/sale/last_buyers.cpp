#include "sim/sale/last_buyers.hpp"

#include <array>
#include <vector>

namespace lastseat::sim {
namespace {

class LastBuyers {
 public:
  LastBuyers(const Shop& shop, LastCall call)
      : shop_(shop),
        patience_(call.patience),
        number_(call.first_number),
        extra_step_(call.thorough && shop.buyers_pay() ? ExtraStep::release : ExtraStep::none) {}

  // Returns false if the waiting room never lets a buyer in.
  Task<bool> buy() {
    if (extra_step_ != ExtraStep::none && !shop_.counted()) co_await look_at_map();
    const impl::Request release{.body = impl::ReleaseRequest()};
    if (extra_step_ == ExtraStep::release && !shop_.stage.offers(release))
      extra_step_ = ExtraStep::decline;
    if (shop_.stage.runs_are_few()) co_await buy_past_the_limit();
    // Counted stock is asked for once more than there is, in case the service has one too many.
    const std::uint32_t last_seat = shop_.scenario.sale.seats + (shop_.counted() ? 1 : 0);
    for (; next_seat_ <= last_seat; ++number_) {
      const Client client = client_of(number_);
      const Name name = name_of(Name() / "last buyer", next_seat_);
      const Duration patience = patience_ + shop_.scenario.sale.room_lease;
      const Shop::Admission admission = co_await shop_.wait_in_room(client, name, patience);
      if (admission == Shop::Admission::gave_up) co_return false;
      if (admission == Shop::Admission::sold_out) break;
      co_await buy_one(client, last_seat);
    }
    co_return true;
  }

  Task<void> await_tickets() {
    const Instant give_up = shop_.stage.now() + patience_;
    Duration wait = 1s;
    if (!paid_.empty()) co_await shop_.stage.sleep(wait);
    for (const Paid& paid : paid_) {
      const Client client = client_of(paid.buyer);
      if (paid.returns) {
        impl::Request request{.body = impl::ReturnRequest{paid.booking}};
        co_await client.insist(Name() / "last return", std::move(request));
      }
      for (std::uint32_t look = 0;; ++look) {
        impl::Request request{.body = impl::BookingRequest{paid.booking}};
        const Name name = (Name() / "last look")[paid.buyer][look];
        const impl::Response response = co_await client.send(name, std::move(request));
        const bool ticketed = response.booking && !response.booking->tickets.empty();
        if (ticketed || shop_.stage.now() >= give_up) break;
        co_await shop_.stage.sleep(wait = std::min<Duration>(4 * wait, 1min));
      }
    }
  }

 private:
  struct Paid {
    std::uint32_t buyer;
    impl::BookingId booking;
    bool returns;
  };

  // What the next buyer who gets a hold does besides paying.
  enum class ExtraStep { none, release, decline };

  Name name_of(Name what, std::uint32_t seat) const {
    const Name name = what[seat][turned_away_at_];
    return extra_step_ == ExtraStep::none ? name : name[static_cast<std::uint64_t>(extra_step_)];
  }

  // Waits for `map_lag` first, so that no cached map dates from before the last call.
  Task<void> look_at_map() {
    co_await shop_.stage.sleep(shop_.scenario.sale.map_lag + 10ms);
    const Client client = client_of(number_);
    impl::Request request{.body = impl::SeatMapRequest{shop_.event}};
    co_await client.insist(Name() / "last map", std::move(request));
  }

  // A sweep meets this by chance: a buyer who has paid for all that the limit allows asks for more.
  Task<void> buy_past_the_limit() {
    const Scenario::Sale& sale = shop_.scenario.sale;
    if (sale.limit == 0 || sale.room_size != 0 || !shop_.buyers_pay()) co_return;
    const Client client = client_of(number_);
    for (std::uint32_t seat = 1; seat <= sale.seats && paid_.size() <= sale.limit; ++seat) {
      const Name name = (Name() / "past the limit")[seat];
      const impl::Response held = co_await client.insist(name, shop_.hold_request(name, seat, 1));
      if (held.status != 201 || !held.booking) continue;
      co_await shop_.pay(client, name / "pay", held.booking->id, impl::good_card);
      paid_.push_back({number_, held.booking->id, false});
      if (paid_.size() == sale.limit) co_await shop_.stage.sleep(1s);
    }
    ++number_;
  }

  Task<void> check_out(const Client& client, Name name, impl::BookingId booking) {
    const ExtraStep extra_step = std::exchange(extra_step_, ExtraStep::none);
    if (extra_step == ExtraStep::release) {
      impl::Request request{.body = impl::ReleaseRequest{booking}};
      co_await client.insist(name / "release", std::move(request));
      extra_step_ = ExtraStep::decline;
      --next_seat_;
      co_return;
    }
    if (extra_step == ExtraStep::decline &&
        shop_.scenario.sale.on_decline == Scenario::Sale::OnDecline::keep) {
      co_await shop_.pay(client, name / "bad card", booking, impl::declined_card);
    }
    co_await shop_.pay(client, name / "pay", booking, impl::good_card);
    paid_.push_back({number_, booking, extra_step == ExtraStep::decline});
  }

  Client client_of(std::uint32_t number) const {
    return {shop_.stage, {traces::Role::last_buyer, number}, next_seat_, shop_.long_patience()};
  }

  // Tries seat after seat until one is granted.
  Task<void> buy_one(const Client& client, std::uint32_t last_seat) {
    while (next_seat_ <= last_seat) {
      const std::uint32_t seat = next_seat_;
      const Name name = name_of(Name() / "last order", seat);
      impl::Request request = shop_.hold_request(name, next_seat_++, 1);
      const impl::Response response = co_await client.insist(name, std::move(request));
      if (response.status == 201 && response.booking) {
        if (shop_.buyers_pay()) co_await check_out(client, name, response.booking->id);
        co_return;
      }
      // A 403 means that the admission expired, so the next buyer tries the same seat.
      if (response.status == 403 && turned_away_at_ != seat) {
        next_seat_ = turned_away_at_ = seat;
        co_return;
      }
      if (shop_.counted()) next_seat_ = last_seat + 1;
    }
  }

  const Shop& shop_;
  Duration patience_;
  std::uint32_t number_;
  ExtraStep extra_step_;
  std::uint32_t next_seat_ = 1;
  std::uint32_t turned_away_at_ = 0;
  std::vector<Paid> paid_;
};

}  // namespace

Task<void> buy_what_is_left(const Shop& shop, const Shop* second, LastCall call) {
  shop.stage.record({.kind = traces::Kind::last_call});
  const std::array shops = {&shop, second};
  for (const Shop* const each : shops) {
    if (each == nullptr) continue;
    LastBuyers buyers(*each, call);
    const bool got_in = co_await buyers.buy();
    if (!got_in) {
      shop.stage.record({.kind = traces::Kind::stuck, .text = "the waiting room lets nobody in"});
      co_return;
    }
    co_await buyers.await_tickets();
  }
  shop.stage.record({.kind = traces::Kind::drained});
}

}  // namespace lastseat::sim
