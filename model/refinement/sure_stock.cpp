#include "model/refinement/sure_stock.hpp"

#include <algorithm>
#include <functional>

namespace lastseat::model {

void SureStock::reset() {
  counted_.clear();
  by_buyer_.clear();
  total_ = 0;
  deadlines_.clear();
}

void SureStock::update(const Facts& facts) {
  if (facts.order() != nullptr) recount(*facts.order(), facts);
  for (const Order& order : facts.reinstated()) recount(order, facts);
  while (!deadlines_.empty() && deadlines_.front().first <= facts.now()) {
    recount(facts.orders()[deadlines_.front().second], facts);
    std::ranges::pop_heap(deadlines_, std::greater());
    deadlines_.pop_back();
  }
}

std::int64_t SureStock::of_buyer(std::uint32_t buyer) const {
  const auto found = by_buyer_.find(buyer);
  return found == by_buyer_.end() ? 0 : found->second;
}

void SureStock::recount(const Order& order, const Facts& facts) {
  if (order.index >= counted_.size()) counted_.resize(order.index + 1);
  Counted& counted = counted_[order.index];
  if (order.granted && !std::exchange(counted.deadline_noted, true)) {
    deadlines_.emplace_back(order.deadline, order.index);
    std::ranges::push_heap(deadlines_, std::greater());
  }
  const std::int64_t units = facts.sure_units(order);
  total_ += units - counted.units;
  by_buyer_[counted.buyer] -= counted.units;
  by_buyer_[order.buyer] += units;
  counted.buyer = order.buyer;
  counted.units = units;
}

}  // namespace lastseat::model
