#pragma once

#include <vector>

#include <fmt/core.h>

#include "model/facts/per_seat.hpp"
#include "model/refinement/claims.hpp"
#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

// A partly granted group shows in two ways: it gets too few tickets, or it is refused and one of
// its seats is then refused to someone else for no other reason.
class AllOrNothing final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return model::Claims::watched | Kinds{Kind::drained};
  }
  Kinds ordered(const Terms& /*terms*/) const override { return Facts::ordered; }
  bool goes_on() const override { return true; }

  void observe(const Event& event, Hearing& hearing) override {
    if (event.kind == Kind::drained) return count_tickets(hearing);
    claims_.observe(event, hearing.facts);
    if (event.kind != Kind::answered || event.route != Route::hold) return;
    // Implied tickets are never too few, so such a run can break this property but not uphold it.
    if (model::units_of(event) > 1 && (event.status == 201 || event.status == 409) &&
        !hearing.facts.terms().implied_tickets)
      hearing.exercised();
    if (event.status == 409 && !hearing.facts.terms().no_deadlines) on_refusal(event, hearing);
  }

  void reset() override {
    claims_.reset();
    refused_.clear();
  }

  std::uint64_t state_hash(const Facts& facts) const override {
    std::uint64_t sum = claims_.state_hash(facts);
    for (std::uint32_t seat = 0; seat < refused_.limit(); ++seat) {
      if (refused_.at(seat).event != no_event) sum += hash_of(seat);
    }
    return sum;
  }

 private:
  struct RefusedGroup {
    std::uint32_t buyer = 0;
    std::size_t asked_event = no_event;
    std::size_t event = no_event;
  };

  void on_refusal(const Event& event, Hearing& hearing) {
    const Facts& facts = hearing.facts;
    const bool explained = claims_.obstacles().any() || facts.cancellation() != Progress::unasked;
    for (const std::uint32_t seat : event.seats) {
      const RefusedGroup group = refused_.at(seat);
      if (!explained && group.event != no_event) {
        const Names& names = hearing.names;
        return hearing.fail(
            fmt::format("{}'s group was refused, yet it kept {} from {}", names.buyer(group.buyer),
                        names.seat(seat), names.buyer(event.buyer)),
            {group.asked_event, group.event, facts.request().asked_event});
      }
      if (model::units_of(event) > 1)
        refused_[seat] = {event.buyer, facts.request().asked_event, facts.event_index()};
    }
  }

  static void count_tickets(Hearing& hearing) {
    for (const Order& order : hearing.facts.orders()) {
      const auto tickets = std::ssize(order.tickets);
      if (tickets == 0 || tickets >= order.units) continue;
      std::vector<std::size_t> evidence{order.granted_event};
      for (const Ticket& ticket : order.tickets) evidence.push_back(ticket.issued_event);
      hearing.fail(
          fmt::format("{} held {} but got only {}", hearing.names.buyer(order.buyer),
                      hearing.names.stock(order.seats, order.units), count_text(tickets, "ticket")),
          std::move(evidence));
    }
  }

  model::Claims claims_;
  model::PerSeat<RefusedGroup> refused_;
};

}  // namespace lastseat::properties::monitors
