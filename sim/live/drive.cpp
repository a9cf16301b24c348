#include "sim/live/drive.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "impl/live/net/http_server.hpp"
#include "sim/actors/crowd.hpp"
#include "sim/actors/last_buyers.hpp"
#include "sim/live/live_shop.hpp"
#include "sim/live/live_stage.hpp"
#include "sim/live/stripe_api.hpp"
#include "traces/input.hpp"

namespace lastseat::sim {

namespace live = impl::live;
using traces::Kind;

namespace {

// One sale, from creating the event to the last buyers' tickets.
class LiveSale final : public LiveStage {
 public:
  LiveSale(live::EventLoop& loop, const Scenario& scenario, const DriveOptions& options,
           traces::EventSink& sink)
      : LiveStage(loop, options.provider.seed, scenario.faults.enabled, scenario.sale.hold_for),
        loop_(loop),
        scenario_(scenario),
        options_(options),
        sink_(sink),
        // A refund that fails must raise an alert, which cannot be seen from outside.
        provider_(*this, {.hold_for = scenario.sale.hold_for, .refunds_may_fail = false}),
        api_(provider_, options.provider.webhook_secret),
        server_(loop, options.provider.host, options.provider.port),
        service_(loop, options.instances, options.admin_token),
        shop_{*this,
              scenario,
              {},
              [this](Name name, impl::ProviderCall call) {
                return provider_.serve(name, std::move(call));
              },
              [this](Name name, impl::Webhook webhook) {
                return provider_.send_stray(name, std::move(webhook));
              }},
        crowd_(shop_, everyone_) {}

  Task<void> run() {
    server_.start([this](live::HttpRequest call) { return api_.answer(std::move(call)); });
    loop_.spawn(direct());
    while (!ended_ && options_.on_progress(phase_)) co_await live::sleep_for(100ms);
  }

  Task<impl::Response> request(Name /*name*/, std::uint32_t sender, impl::Request request,
                               Duration patience) override {
    if (const auto* webhook = std::get_if<impl::Webhook>(&request.body)) {
      const int status =
          co_await service_.post_webhook(sender, api_.webhook_request(*webhook), patience);
      co_return impl::Response{.status = status};
    }
    impl::Response response = co_await service_.send(sender, std::move(request), patience);
    if (response.payment) response.payment->id = api_.objects().ledger_id(response.payment->id);
    co_return response;
  }

  std::optional<Instant> deadline_of(impl::BookingId booking) override {
    const auto order = orders_.find(number(booking));
    if (order == orders_.end() || order->second.buyer == 0) return std::nullopt;
    return opening() + order->second.deadline;
  }

 private:
  struct Order {
    std::uint32_t buyer = 0;
    Duration deadline{};
    std::int64_t paid = 0;  // Charges less refunds.
    bool charged = false;
  };

  void observe(const traces::Event& event) override {
    if (ended_) return;
    check_set_up(event);
    if (event.kind == Kind::answered && event.route == traces::Route::hold && event.status == 201) {
      Order& order = orders_[event.booking];
      order.buyer = event.buyer;
      order.deadline = event.deadline;
    } else if (event.kind == Kind::charged) {
      orders_[event.booking].paid += event.amount;
      orders_[event.booking].charged = true;
    } else if (event.kind == Kind::refunded) {
      orders_[event.booking].paid -= event.amount;
    }
    if (event.kind == Kind::webhook_answered && event.status / 100 == 2 && selling_ &&
        deadline_of(impl::BookingId{event.booking})) {
      loop_.spawn(glance_at(event.booking, Name{event.task} / "look"));
    }
    ended_ = !sink_.observe(event) || event.kind == Kind::drained || event.kind == Kind::stuck;
  }

  // A service that is merely set up wrong must not be told that it loses money.
  void check_set_up(const traces::Event& event) const {
    if (event.kind == Kind::payment_created && event.booking == 0) {
      throw traces::BadInput(
          "the service created a PaymentIntent without the booking's number as "
          "metadata[booking_id]");
    }
    if (event.kind != Kind::answered) return;
    if (event.route == traces::Route::pay && api_.calls() == 0 &&
        (event.status == 200 || (event.status >= 500 && !options_.expect_outages))) {
      throw traces::BadInput(fmt::format(
          "the service answered {} to a payment without calling the provider; point it at {}",
          event.status, server_.url().text()));
    }
    if (event.route == traces::Route::hold && event.status == 201 &&
        event.deadline > event.time + scenario_.sale.hold_for + 1s) {
      throw traces::BadInput(
          "a hold's expiresAt is later than the event's holdFor allows: does the service obey "
          "holdFor, and is its clock right?");
    }
  }

  Task<void> direct() {
    shop_.event = co_await service_.put_on_sale(new_event_of(scenario_));
    open();
    phase_ = "selling";
    if (options_.expect_outages) {
      record({.kind = Kind::fault,
              .fault = Fault::crash,
              .deadline = 24h,
              .text = "parts of the service may fail until last call"});
    }
    crowd_.start();
    while (!crowd_.gone()) co_await live::sleep_for(50ms);
    stop_faults();
    record({.kind = Kind::faults_stopped});

    phase_ = "waiting for the service to settle";
    const std::string trouble = co_await settle();
    if (!trouble.empty()) record({.kind = Kind::stuck, .text = traces::keep(trouble)});
    phase_ = "selling what is left";
    selling_ = false;
    for (const auto& [booking, order] : orders_) {
      if (ended_) co_return;
      if (order.buyer == 0) continue;
      const int status = co_await look_at(booking, (Name() / "final look")[booking]);
      if (status == 0 || status >= 500) {
        record({.kind = Kind::stuck, .text = "a buyer cannot get to see their booking"});
      }
    }
    // No webhook is lost any more, so a ticket that takes longer than this is not coming.
    Scenario calm = scenario_;
    calm.sale.settle_for = std::min<Duration>(calm.sale.settle_for, 30s);
    const Shop last_shop{*this, calm, shop_.event, shop_.provider, shop_.send_stray};
    co_await buy_what_is_left(last_shop, crowd_.size() + 1, true);
  }

  // The service gets all of `settle_for`, from the last webhook or deadline, only if it needs it.
  // Names an instance that stays down, if one does.
  Task<std::string> settle() {
    const Scenario::Sale& sale = scenario_.sale;
    // Counted from now, to cover a hold whose answer was lost.
    const Instant last_lapse =
        now() + std::max(sale.hold_for, sale.room_size != 0 ? sale.room_lease : 0s);
    // Every webhook is given up in the end, unless the service keeps the provider at work.
    const Instant stop_waiting = now() + 2 * sale.hold_for + 10min;
    const Duration longest_outage = options_.expect_outages ? sale.settle_for : 10s;
    Instant last_ready = now();
    Instant quiet_since = now();
    for (int calm_looks = 0; calm_looks < 2;) {
      co_await live::sleep_for(500ms);
      std::string trouble = co_await service_.unready();
      if (trouble.empty()) last_ready = now();
      if (!trouble.empty() && now() - last_ready > longest_outage) co_return trouble;
      if (!trouble.empty() || now() < last_lapse ||
          ((provider_.busy() || glances_ > 0) && now() < stop_waiting)) {
        quiet_since = now();
        calm_looks = 0;
        continue;
      }
      if (now() - quiet_since >= sale.settle_for) break;
      const bool calm = co_await looks_settled();
      calm_looks = calm ? calm_looks + 1 : 0;
    }
    co_return "";
  }

  // These looks are no part of the history, and decide only when to go on.
  Task<bool> looks_settled() {
    std::int64_t sold = 0;
    for (const auto& [booking, order] : orders_) {
      if (!order.charged || order.buyer == 0) continue;
      impl::Request look{.user = user_name(order.buyer),
                         .body = impl::BookingRequest{impl::BookingId{booking}}};
      const impl::Response seen =
          co_await service_.send(order.buyer, std::move(look), scenario_.buyers.patience);
      if (!seen.booking) co_return false;
      const std::int64_t tickets =
          std::ranges::count(seen.booking->tickets, false, &impl::Ticket::voided);
      if (tickets * scenario_.sale.price < order.paid ||
          (scenario_.sale.cancelled && order.paid > 0))
        co_return false;
      // Tickets for more than was paid may be about to be voided; they are wrong if they stay.
      if (tickets * scenario_.sale.price > order.paid && scenario_.sale.ticket_refunds)
        co_return false;
      sold += tickets;
    }
    if (shop_.counted() || scenario_.sale.cancelled) co_return true;
    impl::Request map{.user = user_name(1), .body = impl::SeatMapRequest{shop_.event}};
    const impl::Response shown =
        co_await service_.send(0, std::move(map), scenario_.buyers.patience);
    co_return shown.status == 200 &&
        std::ranges::count(shown.seats, true, &impl::SeatView::available) + sold >=
            scenario_.sale.seats;
  }

  // Mail cannot be seen from outside, so this is how tickets reach the history.
  Task<int> look_at(std::int64_t booking, Name name) {
    const std::uint32_t buyer = orders_.at(booking).buyer;
    const Client client(*this, {traces::Role::buyer, buyer}, buyer, scenario_.buyers.patience);
    impl::Request look{.body = impl::BookingRequest{impl::BookingId{booking}}};
    const impl::Response seen = co_await client.insist(name, std::move(look));
    co_return seen.status;
  }

  // After each webhook, so that a ticket which is later lost or voided has been seen.
  Task<void> glance_at(std::int64_t booking, Name name) {
    ++glances_;
    co_await look_at(booking, name);
    --glances_;
  }

  live::EventLoop& loop_;
  const Scenario& scenario_;
  const DriveOptions& options_;
  traces::EventSink& sink_;
  PaymentProvider provider_;
  StripeApi api_;
  live::HttpServer server_;
  LiveShop service_;
  Shop shop_;
  const std::optional<std::vector<std::uint32_t>> everyone_;
  Crowd crowd_;
  std::map<std::int64_t, Order> orders_;
  std::string_view phase_ = "putting the event on sale";
  int glances_ = 0;
  bool selling_ = true;  // Until the last look at every booking.
  bool ended_ = false;
};

}  // namespace

impl::Instant drive(const Scenario& scenario, const DriveOptions& options,
                    traces::EventSink& sink) {
  live::EventLoop loop;
  LiveSale sale(loop, scenario, options, sink);
  loop.run_until_done(sale.run());
  return sale.opening();
}

}  // namespace lastseat::sim
