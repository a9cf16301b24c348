#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/facts/facts.hpp"

namespace lastseat::model {

template <class Value>
class PerSeat {
 public:
  Value& operator[](std::uint32_t seat) {
    if (seat >= values_.size()) values_.resize(std::size_t{seat} + 1);
    return values_[seat];
  }
  Value at(std::uint32_t seat) const { return seat < values_.size() ? values_[seat] : Value{}; }

  std::uint32_t limit() const { return static_cast<std::uint32_t>(values_.size()); }
  void clear() { values_.clear(); }

 private:
  std::vector<Value> values_;
};

// The order that last had each seat for certain.
class Occupants {
 public:
  const Order* of(std::uint32_t seat, const Facts& facts) const {
    const std::size_t number = numbers_.at(seat);
    return number == 0 ? nullptr : &facts.orders()[number - 1];
  }
  // Gives the seat to `order`, and returns the other order that had it, if any.
  const Order* replace(std::uint32_t seat, const Order& order, const Facts& facts) {
    const Order* before = of(seat, facts);
    numbers_[seat] = order.index + 1;
    return before == &order ? nullptr : before;
  }
  void clear() { numbers_.clear(); }

  // A monitor can leave this out of its state hash if it gives the seat back to every reinstated
  // order, since the contents then follow from the facts.
  std::uint64_t state_hash(const Facts& facts) const {
    std::uint64_t sum = 0;
    for (std::uint32_t seat = 0; seat < numbers_.limit(); ++seat) {
      if (const Order* order = of(seat, facts)) sum += hash_of(seat, order->id);
    }
    return sum;
  }

 private:
  PerSeat<std::size_t> numbers_;
};

}  // namespace lastseat::model
