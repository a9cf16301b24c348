#include "sim/sale/crowd.hpp"

#include "sim/sale/buyer.hpp"
#include "sim/sale/organiser.hpp"
#include "sim/sale/turns.hpp"

namespace lastseat::sim {
namespace {

constexpr Topic trickle_topic(Nature::plan, "trickle");
constexpr std::uint32_t waves = 8;

// A 409 is legal while another buyer is competing, so lost stock shows only when buyers come one at
// a time.
Duration gap_between_buyers(const Shop& shop) {
  if (shop.stage.exhaustive() || shop.stage.runs_are_few() || shop.scenario.buyers.rate != 0 ||
      !shop.buyers_pay())
    return {};
  const bool trickles = shop.stage.choose({Name() / "trickle", trickle_topic, 2, 120}) != 0;
  return trickles ? shop.scenario.sale.hold_for / waves : Duration();
}

}  // namespace

void Crowd::start() {
  if (shop_.scenario.buyers.behaviour == Scenario::Buyers::Behaviour::in_turn) {
    return add(Name() / "turns", take_turns(shop_, size()));
  }
  add(Name() / "doors", let_buyers_in());
  if (shop_.scenario.sale.cancelled) add(Name() / "organiser", cancel_event(shop_));
}

void Crowd::add(Name name, Task<void> visitor) {
  ++present_;
  shop_.stage.spawn(name, 0, attend(std::move(visitor)));
}

std::uint32_t Crowd::size() const {
  return cast_ ? static_cast<std::uint32_t>(cast_->size()) : shop_.scenario.buyers.count;
}

Task<void> Crowd::let_buyers_in() {
  const std::uint32_t rate = shop_.scenario.buyers.rate;
  const Duration gap = gap_between_buyers(shop_);
  for (std::uint32_t number = 1; number <= size(); ++number) {
    const std::uint32_t identity = cast_ ? (*cast_)[number - 1] : number;
    if (rate != 0) {
      const Instant arrival = shop_.stage.opening() + Duration(1s) * (identity - 1) / rate;
      const Duration wait = arrival - shop_.stage.now();
      if (wait > 0s) co_await shop_.stage.sleep(wait);
    }
    Buyer::start(shop_, identity, number, present_, gap * ((identity - 1) % waves));
  }
}

Task<void> Crowd::attend(Task<void> visitor) {
  co_await std::move(visitor);
  --present_;
}

}  // namespace lastseat::sim
