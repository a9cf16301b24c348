#pragma once

#include <cstdint>

#include "model/facts/facts.hpp"
#include "model/facts/names.hpp"
#include "model/facts/per_seat.hpp"
#include "model/refinement/mismatch.hpp"
#include "model/refinement/sure_stock.hpp"
#include "traces/event.hpp"

namespace lastseat::model {

// Checks the invariant that no stock is held or sold twice. Its state follows from the facts, so it
// needs no state hash.
class Occupancy {
 public:
  void reset();
  MaybeMismatch observe(const Event& event, const Facts& facts, const Names& names);

 private:
  MaybeMismatch take_seat(const Order& order, std::uint32_t seat, const Facts& facts,
                          const Names& names);
  MaybeMismatch count_units(const Order& order, const Facts& facts, const Names& names) const;

  Occupants occupants_;
  SureStock units_;
};

}  // namespace lastseat::model
