#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/facts.hpp"

namespace lastseat::model {

// A value for each seat, made when the seat is first mentioned.
template <class Value>
class PerSeat {
 public:
  Value& operator[](std::uint32_t seat) {
    if (seat >= values_.size()) values_.resize(std::size_t{seat} + 1);
    return values_[seat];
  }
  Value at(std::uint32_t seat) const { return seat < values_.size() ? values_[seat] : Value{}; }

  // One more than the highest seat mentioned.
  std::uint32_t limit() const { return static_cast<std::uint32_t>(values_.size()); }
  void clear() { values_.clear(); }

 private:
  std::vector<Value> values_;
};

// The order that last had each seat for certain. It follows from the facts, so no hash needs it.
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

 private:
  PerSeat<std::size_t> numbers_;
};

}  // namespace lastseat::model
