#pragma once

#include <algorithm>
#include <chrono>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

// Judges an outsider's direct effects. Other properties see the rest in the owner's later replies.
class OwnerOnly final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return {Kind::answered, Kind::ticket_issued, Kind::refunded, Kind::webhook_answered};
  }
  Kinds ordered(const Terms& /*terms*/) const override { return Facts::ordered; }
  bool watches_outsiders() const override { return true; }
  bool goes_on() const override { return true; }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    if (event.origin == traces::Origin::reversal) return;
    if (event.origin != traces::Origin::own) {
      hearing.exercised();
      if (event.kind != Kind::refunded) return;
      hearing.fail(
          fmt::format("the service refunded {} of another shop's payment", money(event.amount)));
    } else if (event.kind == Kind::ticket_issued) {
      judge_ticket(event, *facts.order(), hearing);
    } else if (const Order* order = facts.order_of_another()) {
      judge_stranger(event, *order, hearing);
    } else if (event.kind == Kind::answered && facts.order() != nullptr) {
      judge_next_reply(event, *facts.order(), hearing);
    }
  }

  void reset() override { accepted_.clear(); }

  std::uint64_t state_hash(const Facts& /*facts*/) const override {
    std::uint64_t sum = 0;
    for (const auto& [booking, event] : accepted_) sum += hash_of(booking);
    return sum;
  }

 private:
  static void judge_ticket(const Event& event, const Order& order, Hearing& hearing) {
    if (event.buyer == 0 || !order.granted || hearing.facts.terms().implied_tickets) return;
    // That a buyer sees their own ticket, on asking for it, tests nothing.
    const traces::Role role = event.actor.role;
    if (role != traces::Role::buyer && role != traces::Role::last_buyer) hearing.exercised();
    if (event.buyer == order.buyer) return;
    const Names& names = hearing.names;
    hearing.fail(
        fmt::format("{} of {}'s {} went to {}", names.ticket(event.ticket),
                    names.buyer(order.buyer), names.booking(order.id), names.buyer(event.buyer)),
        {order.granted_event});
  }

  static bool is_wanted(const Order& order, const Facts& facts) {
    if (!facts.terms().no_deadlines) return facts.surely_holding(order);
    return order.granted && !order.releasing && facts.cancellation() == Progress::unasked;
  }

  // An order with no deadline may end when its shop likes, though hardly at once and for no rival.
  static bool may_have_lapsed(const Order& order, const Facts& facts) {
    const auto has_paid = [](const Order& each) {
      return !each.charges.empty() || each.authorization;
    };
    return facts.terms().no_deadlines && (facts.now() > order.deadline + std::chrono::seconds(5) ||
                                          std::ranges::any_of(facts.orders(), has_paid));
  }

  void judge_stranger(const Event& answer, const Order& order, Hearing& hearing) {
    const Facts& facts = hearing.facts;
    const bool accepted = answer.route == Route::release && model::succeeded(answer);
    if (accepted && answer.standing == Standing::unsaid) {
      // A shop may answer a release with success, and do nothing.
      accepted_.insert_or_assign(order.id, facts.request().asked_event);
      return hearing.excused();
    }
    hearing.exercised();
    const bool pays =
        answer.route == Route::pay && (model::succeeded(answer) || answer.status == 402);
    const bool releases = answer.route == Route::release && answer.standing == Standing::released &&
                          is_wanted(order, facts);
    if (!pays && !releases) return;
    hearing.fail(fmt::format("{} was carried out, though the booking is {}'s",
                             hearing.names.request(answer), hearing.names.buyer(order.buyer)),
                 {order.granted_event, facts.request().asked_event});
  }

  void judge_next_reply(const Event& answer, const Order& order, Hearing& hearing) {
    const auto release = accepted_.find(order.id);
    if (release == accepted_.end() || answer.standing == Standing::unsaid) return;
    if (answer.standing == Standing::released && is_wanted(order, hearing.facts) &&
        !may_have_lapsed(order, hearing.facts)) {
      hearing.fail(fmt::format("a stranger released {}'s {}", hearing.names.buyer(order.buyer),
                               hearing.names.booking(order.id)),
                   {order.granted_event, release->second});
    }
    accepted_.erase(release);
  }

  // By booking: a stranger's release that got a 2xx.
  boost::unordered_flat_map<std::int64_t, std::size_t> accepted_;
};

}  // namespace lastseat::properties::monitors
