#include "sim/sale/director.hpp"

#include <algorithm>
#include <string>

#include "sim/sale/last_buyers.hpp"
#include "sim/sale/script.hpp"

namespace lastseat::sim {
namespace {

constexpr Topic thorough_topic(Nature::plan, "thorough-last-buyers");

Task<impl::EventId> create_event(const Shop& shop) {
  impl::Request creation{.body = new_event_of(shop.scenario, shop.event)};
  const impl::Response response =
      co_await shop.stage.request(Name() / "new event", 0, std::move(creation), 24h);
  if (response.status != 201) {
    throw impl::BadDesign("the service answered " + std::to_string(response.status) + " (" +
                          response.error + ") when asked to put the event on sale");
  }
  co_return response.event;
}

}  // namespace

Director::Director(Stage& stage, ServiceStatus& service, SaleState& state, const Scenario& scenario,
                   const RunOptions& options, PaymentProvider::Settings provider, Pace pace)
    : stage_(stage),
      service_(service),
      state_(state),
      scenario_(scenario),
      script_(options.script),
      pace_(pace),
      provider_(stage, provider),
      shop_{stage, scenario, impl::EventId{1},
            [this](Name name, impl::ProviderCall call) {
              return provider_.serve(name, std::move(call));
            },
            [this](Name name, impl::Webhook webhook) {
              return provider_.send_stray(name, std::move(webhook));
            }},
      crowd_(shop_, options.cast),
      second_(scenario.sale.second_event ? std::make_unique<SecondSale>(shop_, options.cast)
                                         : nullptr) {}

Task<void> Director::put_on_sale() {
  shop_.event = co_await create_event(shop_);
  if (second_) co_await create_event(second_->shop());
}

void Director::let_crowd_in() {
  if (script_ != nullptr) return crowd_.add(Name() / "script", script_->play(shop_));
  crowd_.start();
  if (second_) second_->crowd().start();
}

Duration Director::faults_stop_at() const {
  return state_.last_hold + scenario_.sale.hold_for + pace_.faulty_aftermath;
}

Duration Director::settled_at() const {
  const Scenario::Sale& sale = scenario_.sale;
  const Duration lapses = std::max(sale.hold_for, sale.room_size != 0 ? sale.room_lease : 0s);
  return std::max({state_.troubled_until, state_.last_hold + lapses, state_.last_lease,
                   state_.last_work}) +
         sale.settle_for;
}

void Director::advance(Duration now) {
  using Phase = SaleState::Phase;
  const bool gone = crowd_.gone() && (!second_ || second_->crowd().gone());
  const bool quiet = gone && !provider_.busy();
  const Scenario::Buyers& buyers = scenario_.buyers;
  const Duration arrivals = buyers.rate == 0 ? 0s : 1s * buyers.count / buyers.rate;
  const Duration longest_sale = arrivals + 8 * scenario_.sale.hold_for + pace_.overtime;
  if (state_.phase == Phase::selling &&
      ((quiet && now >= faults_stop_at()) || now >= longest_sale)) {
    state_.phase = Phase::settling;
    stage_.record({.kind = traces::Kind::faults_stopped});
  }
  // Buyers always give up eventually, so the service is not called stuck while any remain.
  if (state_.phase != Phase::settling || !gone) return;

  const ServiceStatus::Rest rest = service_.rest();
  const bool due = now >= settled_at() - (rest.settled ? scenario_.sale.settle_for : 0s);
  if (due && quiet && rest.obstacle.empty()) {
    if (!service_.catch_up()) send_last_buyers();
  } else if (rest.hopeless || now >= std::max(longest_sale, settled_at()) + pace_.longest_unrest) {
    stage_.record(
        {.kind = traces::Kind::stuck,
         .text = rest.obstacle.empty() ? "the provider's work never ends" : rest.obstacle});
  }
}

void Director::send_last_buyers() {
  const bool thorough = stage_.exhaustive() || stage_.runs_are_few() ||
                        stage_.choose({Name() / "thorough", thorough_topic, 2, 500}) != 0;
  state_.phase = SaleState::Phase::closing;
  const LastCall call{crowd_.size() + 1, thorough,
                      std::min(scenario_.sale.settle_for, pace_.longest_ticket_wait)};
  stage_.spawn(Name() / "last buyers", 0,
               buy_what_is_left(shop_, second_ ? &second_->shop() : nullptr, call));
}

}  // namespace lastseat::sim
