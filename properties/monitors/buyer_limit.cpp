#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {
namespace {

class BuyerLimit final : public Monitor {
 public:
  Kinds watches(const Terms& terms) const override {
    return terms.limit == 0 ? Kinds{} : Kinds{Kind::answered, Kind::ticket_issued};
  }

  void observe(const Event& /*event*/, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    if (!facts.is_news() || facts.order()->buyer == 0) return;
    hearing.exercised();
    const Order& order = *facts.order();
    std::vector<std::size_t>& indexes = orders_[order.buyer];
    std::erase_if(indexes, [&](std::size_t index) {
      return index == order.index || facts.sure_units(facts.orders()[index]) == 0;
    });
    indexes.push_back(order.index);

    std::int64_t units = 0;
    for (const std::size_t index : indexes) units += facts.sure_units(facts.orders()[index]);
    if (units <= facts.terms().limit) return;
    std::vector<std::size_t> evidence;
    evidence.reserve(indexes.size());
    for (const std::size_t index : indexes) evidence.push_back(facts.orders()[index].granted_event);
    hearing.fail(
        fmt::format("{} had {} at once, where the limit is {}", hearing.names.buyer(order.buyer),
                    count_text(units, facts.terms().counted ? "unit" : "seat"),
                    facts.terms().limit),
        std::move(evidence));
  }

  void reset() override { orders_.clear(); }
  std::uint64_t state_hash(const Facts& /*facts*/) const override { return 0; }

 private:
  // Each buyer's orders that may still have stock. It follows from the facts.
  boost::unordered_flat_map<std::uint32_t, std::vector<std::size_t>> orders_;
};

}  // namespace

Property buyer_limit() {
  return property_of<BuyerLimit>(
      {.name = "buyer-limit",
       .meaning = "Where the sale sets a limit, no buyer holds and owns more.",
       .from_outside = true});
}

}  // namespace lastseat::properties::monitors
