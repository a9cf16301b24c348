#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

// The service knows of money once it acknowledges the webhook, or sends the money back.
class PaidInTime final : public Monitor {
 public:
  Kinds watches(const Terms& terms) const override {
    if (terms.no_holds) return {};
    return {Kind::webhook_answered, Kind::ticket_issued, Kind::refunded, Kind::fault};
  }
  Kinds ordered(const Terms& /*terms*/) const override { return Facts::ordered; }
  bool goes_on() const override { return true; }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    if (event.kind == Kind::webhook_answered) {
      // Without such news, only a refund before the deadline could break this.
      if (model::succeeded(event) && event.text == "payment_intent.succeeded") hearing.exercised();
      note_webhook(event, facts);
    } else if (event.kind == Kind::fault) {
      if (!facts.disturbed({.asked_at = event.time})) return;
      erase_if(known_,
               [&](const auto& each) { return event.time <= facts.orders()[each.first].deadline; });
    } else if (facts.is_news() && event.kind == Kind::refunded) {
      judge_refund(*facts.order(), hearing);
    } else if (facts.is_news()) {
      known_.erase(facts.order()->index);
    }
  }

  void reset() override { known_.clear(); }

  std::uint64_t state_hash(const Facts& facts) const override {
    std::uint64_t sum = 0;
    for (const auto& [index, event] : known_) {
      const Order& order = facts.orders()[index];
      if (order.tickets.empty())
        sum += hash_of(order.id, order.releases(), facts.now() <= order.deadline);
    }
    return sum;
  }

 private:
  void note_webhook(const Event& answer, const Facts& facts) {
    const Order* order = facts.find_order(answer.booking);
    if (order == nullptr || !order->granted || !order->tickets.empty() ||
        !model::succeeded(answer) || answer.text != "payment_intent.succeeded") {
      return;
    }
    // A service may acknowledge first and do the work from a queue.
    const Time time_to_act = std::min(facts.terms().hold_for / 3, model::aftermath);
    if (time_to_act > Time{} && answer.time + time_to_act <= order->deadline &&
        !facts.disturbed({.asked_at = answer.time})) {
      known_.try_emplace(order->index, facts.event_index());
    }
  }

  // Whether it was charged the right amount, and what is left no longer covers that.
  static bool sale_undone(const Order& order, const Terms& terms) {
    if (order.charges.empty()) return false;
    const model::Transfer& first = order.charges.front();
    const std::int64_t due =
        order.due.value_or(terms.price > 0 ? terms.price * order.units : first.amount);
    return first.amount == due && !first.wrong_currency && order.charged() - order.refunded() < due;
  }

  void judge_refund(const Order& order, Hearing& hearing) const {
    const Facts& facts = hearing.facts;
    if (!order.granted || !order.tickets.empty() || !sale_undone(order, facts.terms())) return;
    const auto known = known_.find(order.index);
    const bool wanted = !order.releasing && facts.cancellation() == Progress::unasked;
    if (!facts.surely_holding(order) && (known == known_.end() || !wanted))
      return hearing.excused();
    hearing.fail(fmt::format("{} paid for {} in time, and got a refund in place of it",
                             hearing.names.buyer(order.buyer),
                             hearing.names.stock(order.seats, order.units)),
                 {order.granted_event, order.charges.front().event,
                  known != known_.end() ? known->second : no_event});
  }

  // By order: the webhook acknowledgement that left the service time to act, with no fault.
  boost::unordered_flat_map<std::size_t, std::size_t> known_;
};

}  // namespace lastseat::properties::monitors
