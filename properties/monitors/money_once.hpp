#pragma once

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class MoneyOnce final : public StatelessMonitor {
 public:
  Kinds watches(const Terms& /*terms*/) const override { return {Kind::charged, Kind::refunded}; }

  void observe(const Event& event, Hearing& hearing) override {
    if (!hearing.facts.is_news()) return;
    hearing.exercised();
    const Order& order = *hearing.facts.order();
    const Names& names = hearing.names;
    if (event.kind == Kind::charged) {
      if (order.charges.size() == 1 || order.charged() <= order.due.value_or(0)) return;
      return hearing.fail(fmt::format("{} was charged twice for {}", names.buyer(order.buyer),
                                      names.booking(order.id)),
                          {order.granted_event, order.charges.front().event});
    }
    // A first refund may come before the news that its ticket is void, or that of a charge from
    // before the history began. It still may not exceed a charge that is known.
    const bool first = order.refunded() == event.amount;
    const std::int64_t most = first ? order.charged() : most_owed(order, hearing.facts);
    if (order.refunded() <= most || (first && order.charges.empty())) return;
    std::vector<std::size_t> evidence{order.granted_event};
    for (const model::Transfer& charge : order.charges) evidence.push_back(charge.event);
    for (const model::Transfer& refund : order.refunds) evidence.push_back(refund.event);
    for (const Ticket& ticket : order.tickets) evidence.push_back(ticket.recall_event);
    hearing.fail(
        fmt::format("{} was refunded {} for {}, where {} was owed", names.buyer(order.buyer),
                    money(order.refunded()), names.booking(order.id), money(most)),
        std::move(evidence));
  }

 private:
  static std::int64_t most_owed(const Order& order, const Facts& facts) {
    if (order.tickets.empty() || facts.cancellation() != Progress::unasked) return order.charged();
    if (order.due) return order.charged() - std::min(order.worth(0), order.charged());
    const std::int64_t kept =
        std::max(order.units - order.tickets_given_up(), order.firm_tickets());
    return std::max<std::int64_t>(order.charged() - kept * facts.terms().price, 0);
  }
};

}  // namespace lastseat::properties::monitors
