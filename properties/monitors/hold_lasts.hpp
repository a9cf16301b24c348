#pragma once

#include <algorithm>
#include <cstdint>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

// The other properties trust the deadline that the service reports. This one checks it.
class HoldLasts final : public Monitor {
 public:
  Kinds watches(const Terms& terms) const override {
    return terms.no_deadlines ? Kinds{} : Kinds{Kind::asked, Kind::answered, Kind::left};
  }
  Kinds ordered(const Terms& /*terms*/) const override { return Facts::ordered; }
  bool goes_on() const override { return true; }

  void observe(const Event& event, Hearing& hearing) override {
    if (event.kind == Kind::left) {
      const auto found = unsettled_.find(event.buyer);
      if (found != unsettled_.end()) found->second.left = true;
      return;
    }
    if (event.route == Route::hold && event.kind == Kind::asked) {
      ++unsettled_.try_emplace(event.buyer, Unsettled{event.time}).first->second.requests;
      return;
    }
    if (event.kind == Kind::asked) return;
    const Facts& facts = hearing.facts;
    if (facts.is_news()) {
      judge_grant(event, hearing);
    } else if (event.standing == Standing::held && event.deadline != Time{}) {
      judge_later_reply(event, hearing);
    }
    if (event.route != Route::hold || model::in_doubt(event)) return;
    const auto found = unsettled_.find(event.buyer);
    if (found != unsettled_.end() && --found->second.requests == 0) unsettled_.erase(found);
  }

  void reset() override { unsettled_.clear(); }

  std::uint64_t state_hash(const Facts& facts) const override {
    std::uint64_t sum = 0;
    for (const auto& [buyer, each] : unsettled_)
      sum += each.left ? 0 : hash_of(buyer, each.since.count(), each.requests);
    // Facts::state_hash omits past deadlines, but later replies are still compared with them.
    for (const Order& order : facts.orders()) sum += hash_of(order.id, order.deadline.count());
    return sum;
  }

 private:
  // A buyer's holds that are unanswered or in doubt. Any of them may have made the booking.
  struct Unsettled {
    Time since{};
    std::int64_t requests = 0;
    bool left = false;  // No answer can follow, so a search need not tell such buyers apart.
  };

  // In a slow transaction, a row's timestamp can be later than the start of its hold.
  static Time slack(const Terms& terms) {
    return std::max(model::clock_slack, terms.hold_for / 100);
  }

  void judge_grant(const Event& answer, Hearing& hearing) const {
    const Facts& facts = hearing.facts;
    const auto found = unsettled_.find(answer.buyer);
    const Time length =
        answer.deadline - (found != unsettled_.end() ? found->second.since : answer.time);
    const Time promised = facts.terms().hold_for;
    if (length < -model::clock_slack) {
      return hearing.fail(
          fmt::format("the hold of {}'s {} had expired before it was granted",
                      hearing.names.buyer(answer.buyer), hearing.names.booking(answer.booking)),
          {facts.request().asked_event});
    }
    if (promised == Time{}) return;
    hearing.exercised();
    // A longer hold keeps the seat from others. It may be rounded up, and an export with no
    // requests may show a deadline that was extended later.
    if (facts.request().asked_event != no_event &&
        answer.deadline - answer.time > promised + std::max(model::clock_slack, promised / 10)) {
      return hearing.fail(fmt::format("{} was given {} to pay, where the sale promises {}",
                                      hearing.names.buyer(answer.buyer),
                                      traces::time_span(answer.deadline - answer.time),
                                      traces::time_span(promised)),
                          {facts.request().asked_event});
    }
    if (length >= promised - slack(facts.terms())) return;
    hearing.fail(
        fmt::format("{} was given at most {} to pay, where the sale promises {}",
                    hearing.names.buyer(answer.buyer), traces::time_span(std::max(length, Time{})),
                    traces::time_span(promised)),
        {facts.request().asked_event});
  }

  static void judge_later_reply(const Event& answer, Hearing& hearing) {
    const Order* order = hearing.facts.order();
    if (order == nullptr || !order->granted) return;
    hearing.exercised();
    if (answer.deadline >= order->deadline - slack(hearing.facts.terms())) return;
    hearing.fail(fmt::format("the deadline of {}'s {} was brought forward by {}",
                             hearing.names.buyer(order->buyer), hearing.names.booking(order->id),
                             traces::time_span(order->deadline - answer.deadline)),
                 {order->granted_event});
  }

  boost::unordered_flat_map<std::uint32_t, Unsettled> unsettled_;  // By buyer.
};

}  // namespace lastseat::properties::monitors
