#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/facts/facts.hpp"
#include "model/facts/names.hpp"
#include "model/refinement/mismatch.hpp"
#include "model/spec/lifecycle.hpp"
#include "traces/event.hpp"

namespace lastseat::model {

// Follows each order through the specification's state machine. Steps are not observable, so it
// keeps the set of states that the order could be in: enabled steps add states, replies remove
// them.
class PossibleStates {
 public:
  using States = std::uint32_t;  // A bit for each Life.
  using Steps = std::uint32_t;   // A bit for each Step.

  void reset();
  MaybeMismatch observe(const Event& event, const Facts& facts, const Names& names);
  std::uint64_t state_hash(const Facts& facts) const;

 private:
  struct OrderStates {
    States possible = 0;  // Empty until the order is granted.
    int payments_asked = 0;
    std::size_t narrowed_event = no_event;
  };

  static Steps enabled_steps(const Order& order, const OrderStates& tracked, const Facts& facts);
  MaybeMismatch on_answered(const Event& event, const Facts& facts, const Names& names);
  // Keeps the states that fit the order having passed through `seen` since it was in `from`.
  bool narrow(States from, States seen, const Facts& facts);

  std::vector<OrderStates> by_order_;                            // By order.
  boost::unordered_flat_map<std::uint64_t, States> when_asked_;  // By task.
};

}  // namespace lastseat::model
