#pragma once

#include <utility>
#include <vector>

#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class NoOversell final : public Monitor {
 public:
  Kinds watches(const Terms& terms) const override {
    if (!terms.counted) return {};
    return {Kind::asked, Kind::answered, Kind::ticket_issued, Kind::ticket_voided, Kind::drained};
  }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    if (event.kind == Kind::drained) {
      // Tickets with a refund request were excused so far. At the end, every valid one counts.
      sold_ = 0;
      for (const Order& order : facts.orders()) sold_ += order.valid_tickets();
    } else if (facts.ticket() != nullptr) {
      if (facts.is_news() && event.kind == Kind::ticket_issued) hearing.exercised();
      const Order& order = *facts.order();
      if (order.index >= sold_by_order_.size()) sold_by_order_.resize(order.index + 1);
      const std::int64_t firm = order.firm_tickets();
      sold_ += firm - std::exchange(sold_by_order_[order.index], firm);
    }
    if (sold_ > facts.terms().seats) report_violation(hearing);
  }

  void reset() override {
    sold_by_order_.clear();
    sold_ = 0;
  }
  std::uint64_t state_hash(const Facts& /*facts*/) const override { return 0; }

 private:
  void report_violation(Hearing& hearing) const {
    std::vector<std::size_t> evidence;
    for (const Order& order : hearing.facts.orders()) {
      // Units are shared, so a hold that ended unsold may be what upset the count.
      if (order.granted && order.valid_tickets() == 0) evidence.push_back(order.granted_event);
      for (const Ticket& ticket : order.tickets) {
        if (ticket.valid())
          evidence.insert(evidence.end(), {order.granted_event, ticket.issued_event});
      }
    }
    hearing.fail(fmt::format("{} were sold from a stock of {}", count_text(sold_, "ticket"),
                             hearing.facts.terms().seats),
                 std::move(evidence));
  }

  // Both follow from the facts, so the state hash omits them.
  std::vector<std::int64_t> sold_by_order_;
  std::int64_t sold_ = 0;
};

}  // namespace lastseat::properties::monitors
