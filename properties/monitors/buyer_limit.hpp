#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/format.h>

#include "model/refinement/sure_stock.hpp"
#include "properties/monitors/built_in.hpp"

namespace lastseat::properties::monitors {

class BuyerLimit final : public Monitor {
 public:
  Kinds watches(const Terms& terms) const override {
    return terms.limit == 0 ? Kinds{} : model::SureStock::watched;
  }
  Kinds ordered(const Terms& /*terms*/) const override { return Facts::ordered; }
  bool goes_on() const override { return true; }

  void observe(const Event& event, Hearing& hearing) override {
    const Facts& facts = hearing.facts;
    stock_.update(facts);
    if (facts.cancellation() != Progress::unasked) return;
    if (tests_the_limit(event, facts)) hearing.exercised();
    if (facts.is_news()) judge(facts.order()->buyer, hearing);
    for (const Order& order : facts.reinstated()) judge(order.buyer, hearing);
  }

  void reset() override {
    stock_.reset();
    customers_.clear();
  }

  std::uint64_t state_hash(const Facts& /*facts*/) const override { return 0; }

 private:
  // For coverage: whether this event could have exceeded the limit, given the stock on sale.
  bool tests_the_limit(const Event& event, const Facts& facts) {
    if (event.kind == Kind::asked || event.buyer == 0) return false;
    // An export has no refusals to show, and may not list the stock.
    if (facts.is_news() && facts.request().asked_event == no_event) return true;
    if (event.route != Route::hold || facts.terms().seats <= facts.terms().limit) return false;
    if (facts.is_news()) return !customers_.insert(event.buyer).second;
    return model::was_refused(event) &&
           stock_.of_buyer(event.buyer) + model::units_of(event) > facts.terms().limit;
  }

  void judge(std::uint32_t buyer, Hearing& hearing) const {
    const Facts& facts = hearing.facts;
    const std::int64_t units = stock_.of_buyer(buyer);
    if (buyer == 0 || units <= facts.terms().limit) return;
    std::vector<std::size_t> evidence;
    for (const Order& order : facts.orders()) {
      if (order.buyer == buyer && facts.sure_units(order) > 0)
        evidence.push_back(order.granted_event);
    }
    hearing.fail(fmt::format("{} had {} at once, where the limit is {}", hearing.names.buyer(buyer),
                             count_text(units, facts.terms().counted ? "unit" : "seat"),
                             facts.terms().limit),
                 std::move(evidence));
  }

  // Both follow from the facts, so the state hash omits them.
  model::SureStock stock_;
  boost::unordered_flat_set<std::uint32_t> customers_;  // Buyers who have had a hold.
};

}  // namespace lastseat::properties::monitors
