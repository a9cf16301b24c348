#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "model/facts.hpp"
#include "model/names.hpp"
#include "model/objection.hpp"
#include "model/per_seat.hpp"
#include "traces/event.hpp"

namespace lastseat::model {

// Checks that the stock which orders certainly have, held or sold, exists. All that it keeps
// follows from the facts, so it has no hash.
class Occupancy {
 public:
  void reset();
  Ruling observe(const traces::Event& event, const Facts& facts, const Names& names);

 private:
  Ruling take_seats(const traces::Event& event, const Facts& facts, const Names& names);
  Ruling take_units(const Facts& facts, const Names& names);
  void recount(const Order& order, const Facts& facts);

  Occupants occupants_;
  std::vector<std::int64_t> units_;  // By order.
  std::int64_t total_units_ = 0;
  std::vector<std::pair<traces::Time, std::size_t>> deadlines_;  // A heap, earliest first.
};

}  // namespace lastseat::model
