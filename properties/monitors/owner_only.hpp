#pragma once

#include <fmt/format.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

// Judges an outsider's direct effects. Other properties see the rest in the owner's next reply.
class OwnerOnly final : public StatelessMonitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return {Kind::answered, Kind::ticket_issued, Kind::refunded, Kind::webhook_answered};
  }
  Kinds ordered(const Terms& /*terms*/) const override { return Facts::ordered; }
  bool watches_outsiders() const override { return true; }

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
    }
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

  static void judge_stranger(const Event& answer, const Order& order, Hearing& hearing) {
    const Facts& facts = hearing.facts;
    hearing.exercised();
    const bool pays =
        answer.route == Route::pay && (model::succeeded(answer) || answer.status == 402);
    const bool releases = answer.route == Route::release && answer.standing == Standing::released &&
                          facts.surely_holding(order);
    if (!pays && !releases) return;
    hearing.fail(fmt::format("{} was carried out, though the booking is {}'s",
                             hearing.names.request(answer), hearing.names.buyer(order.buyer)),
                 {order.granted_event, facts.request().asked_event});
  }
};

}  // namespace lastseat::properties::monitors
