#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class MoneySettled final : public Monitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override {
    return {Kind::alerted, Kind::refunded, Kind::refund_failed, Kind::drained};
  }
  // Alerts are not needed, because a target that cannot see them injects no refund failures.
  Kinds needs(const Terms& /*terms*/) const override { return {Kind::refunded, Kind::drained}; }
  Kinds ordered(const Terms& /*terms*/) const override {
    return {Kind::alerted, Kind::refund_failed, Kind::drained};
  }
  bool watches_outsiders() const override { return true; }
  bool goes_on() const override { return true; }

  void observe(const Event& event, Hearing& hearing) override {
    if (event.origin == traces::Origin::reversal) {
      reversed_[event.booking] = hearing.facts.event_index();
      return void(unalerted_.insert(event.booking));
    }
    if (event.origin != traces::Origin::own || event.kind == Kind::refunded) return;
    // An alert counts for a failed refund only if it comes after the failure.
    if (event.kind == Kind::refund_failed) return void(unalerted_.insert(event.booking));
    if (event.kind == Kind::alerted) return void(unalerted_.erase(event.booking));
    for (const Order& order : hearing.facts.orders()) {
      if (order.charges.empty() && order.refunds.empty() && !order.authorization) continue;
      hearing.exercised();
      const std::string complaint = complaint_about(order, hearing);
      if (complaint.empty()) continue;
      const bool uncaptured = order.charges.empty() && order.authorization;
      hearing.fail(fmt::format("{} {} {} for {}, {}", hearing.names.buyer(order.buyer),
                               uncaptured ? "authorised" : "paid",
                               money(uncaptured ? order.authorization->amount : order.charged()),
                               hearing.names.booking(order.id), complaint),
                   evidence_of(order, hearing.facts));
    }
  }

  void reset() override {
    unalerted_.clear();
    reversed_.clear();
  }

  std::uint64_t state_hash(const Facts& /*facts*/) const override {
    std::uint64_t sum = 0;
    for (const std::int64_t booking : unalerted_) sum += hash_of(booking);
    for (const auto& [booking, event] : reversed_) sum += hash_of(1, booking);
    return sum;
  }

 private:
  std::string complaint_about(const Order& order, const Hearing& hearing) const {
    const Facts& facts = hearing.facts;
    for (const Ticket& ticket : order.tickets) {
      const bool cancelled = facts.cancellation() == Progress::confirmed;
      if (!ticket.valid() || (!cancelled && ticket.recall != Progress::confirmed)) continue;
      return fmt::format("and still has {} though the organiser {}",
                         hearing.names.ticket(ticket.id),
                         cancelled ? "cancelled the event" : "refunded it");
    }
    const std::int64_t missing =
        order.charged() - order.refunded() - order.fees_kept() - order.worth(facts.terms().price);
    if (reversed_.contains(order.id) && missing >= 0) {
      // The provider may now refuse the service's own refunds, so a person has to take over.
      const bool even = missing == 0 && order.valid_tickets() == 0;
      return even || !unalerted_.contains(order.id)
                 ? ""
                 : "and money went back by a dispute or the provider's dashboard without anyone "
                   "being alerted";
    }
    if (missing == 0) return {};
    std::int64_t failed = 0;
    for (const model::Transfer& refund : order.refunds) failed += refund.failed ? refund.amount : 0;
    if (missing > 0 && missing <= failed) {
      return unalerted_.contains(order.id) ? "and its refund failed without anyone being alerted"
                                           : "";
    }
    if (order.charges.empty() && order.authorization)
      return "and has a ticket, but the payment was never captured";
    if (order.valid_tickets() == 0 && order.refunded() == 0)
      return "and has neither a ticket nor a refund";
    return fmt::format("and has {} and {} back", count_text(order.valid_tickets(), "valid ticket"),
                       money(order.refunded()));
  }

  std::vector<std::size_t> evidence_of(const Order& order, const Facts& facts) const {
    std::vector<std::size_t> evidence{order.granted_event, facts.cancellation_event()};
    if (reversed_.contains(order.id)) evidence.push_back(reversed_.at(order.id));
    if (order.authorization) evidence.push_back(order.authorization->event);
    for (const model::Transfer& charge : order.charges) evidence.push_back(charge.event);
    for (const model::Transfer& refund : order.refunds) evidence.push_back(refund.event);
    for (const Ticket& ticket : order.tickets) {
      evidence.insert(evidence.end(),
                      {ticket.issued_event, ticket.recall_event, ticket.voided_event});
    }
    return evidence;
  }

  boost::unordered_flat_set<std::int64_t> unalerted_;              // Bookings that need an alert.
  boost::unordered_flat_map<std::int64_t, std::size_t> reversed_;  // By booking: the event.
};

}  // namespace lastseat::properties::monitors
