#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "model/claims.hpp"
#include "model/facts.hpp"
#include "model/kinds.hpp"
#include "model/lives.hpp"
#include "model/names.hpp"
#include "model/objection.hpp"
#include "model/occupancy.hpp"
#include "traces/event.hpp"

namespace lastseat::model {

// Checks, event by event, that the specification can explain a history. Trying every order of the
// requests would take exponential time, so it asks three questions that take constant time: could
// each order have lived this life (Lives), does the stock given out exist (Occupancy), and could
// anything have been in the way of each refused hold (Claims)?
class Refinement {
 public:
  static constexpr Kinds watched =
      Claims::watched |
      Kinds{traces::Kind::ticket_issued, traces::Kind::ticket_voided, traces::Kind::declined};

  void reset();
  Ruling observe(const traces::Event& event, const Facts& facts, const Names& names);
  std::uint64_t state_hash(const Facts& facts) const;

  // Whether only a fault, or a request whose fate is unknown, explains the last hold's refusal.
  bool refusal_was_excused() const { return claims_.obstacles().excused; }

 private:
  Ruling explain_grant(const traces::Event& event, const Facts& facts, const Names& names);
  Ruling explain_refusal(const traces::Event& event, const Facts& facts, const Names& names) const;

  Lives lives_;
  Occupancy occupancy_;
  Claims claims_;
  // The order for each buyer and idempotency key. It follows from the facts.
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint64_t>, std::size_t> order_by_key_;
  boost::unordered_flat_set<std::uint64_t> asked_after_cancellation_;
};

}  // namespace lastseat::model
