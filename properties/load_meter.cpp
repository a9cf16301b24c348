#include "properties/load_meter.hpp"

#include <chrono>
#include <utility>

namespace lastseat::properties {
namespace {

std::uint64_t buyer_and_route(const traces::Event& event) {
  return std::uint64_t{event.buyer} << 8 | static_cast<std::uint8_t>(event.route);
}

}  // namespace

void LoadMeter::reset() {
  load_ = {};
  last_busy_second_ = -1;
  waiting_since_.clear();
  unserved_.clear();
  bots_with_holds_.clear();
}

void LoadMeter::observe(const traces::Event& event, const model::Facts& facts) {
  using traces::Kind;
  const bool is_bot = event.actor.role == traces::Role::bot;
  if (event.kind == Kind::statement) {
    const auto wait =
        waiting_since_.empty() ? waiting_since_.end() : waiting_since_.find(event.call);
    if (wait == waiting_since_.end()) return;
    load_.lock_waits.add(event.time - wait->second);
    waiting_since_.erase(wait);
  } else if (event.kind == Kind::lock_wait) {
    if (!facts.past_last_call()) waiting_since_.emplace(event.call, event.time);
  } else if (!is_bot && event.actor.role != traces::Role::buyer) {
    return;
  } else if (event.kind == Kind::asked) {
    on_asked(event);
  } else if (event.kind == Kind::answered) {
    on_answered(event, facts);
  } else {
    ++load_.buyers;
    load_.bots += is_bot ? 1 : 0;
  }
}

void LoadMeter::on_asked(const traces::Event& event) {
  ++load_.requests;
  const std::int64_t second = event.time / std::chrono::seconds(1);
  if (std::exchange(last_busy_second_, second) != second) ++load_.busy_seconds;
  if (!unserved_.empty()) load_.retries += unserved_.erase(buyer_and_route(event));
}

void LoadMeter::on_answered(const traces::Event& event, const model::Facts& facts) {
  const bool served = event.status != 0 && event.status != 429 && event.status < 500;
  if (served) {
    ++load_.served;
  } else {
    unserved_.insert(buyer_and_route(event));
    load_.shed += model::was_shed(event) ? 1 : 0;
    load_.limited += event.status == 429 ? 1 : 0;
  }
  if (event.route != traces::Route::hold) return;
  // Latency leaves out fast rejections and includes timeouts, or overload would improve it.
  if (served || event.status == 0) load_.hold_latency.add(event.time - facts.request().asked_at);
  if (event.status == 201 && event.actor.role == traces::Role::bot) {
    bots_with_holds_.insert(event.buyer);
  }
}

void LoadMeter::add_to(Load& load, const model::Facts& facts) const {
  load.add(load_);
  if (bots_with_holds_.empty()) return;
  for (const model::Order& order : facts.orders()) {
    if (bots_with_holds_.contains(order.buyer)) {
      load.bot_tickets += static_cast<std::uint64_t>(order.issued_tickets());
    }
  }
}

}  // namespace lastseat::properties
