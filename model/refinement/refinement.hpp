#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "model/facts/facts.hpp"
#include "model/facts/kinds.hpp"
#include "model/facts/names.hpp"
#include "model/refinement/claims.hpp"
#include "model/refinement/mismatch.hpp"
#include "model/refinement/occupancy.hpp"
#include "model/refinement/possible_states.hpp"
#include "traces/event.hpp"

namespace lastseat::model {

// Checks, event by event, that a history refines the specification. A full linearizability check
// (Herlihy and Wing, 1990) searches the orderings of concurrent requests, which can take
// exponential time. This checks three necessary conditions instead: each order follows the state
// machine (PossibleStates), no stock is given twice (Occupancy), and each refusal has a cause
// (Claims).
class Refinement {
 public:
  static constexpr Kinds watched =
      Claims::watched | Kinds{Kind::ticket_issued, Kind::ticket_voided, Kind::declined};

  void reset();
  MaybeMismatch observe(const Event& event, const Facts& facts, const Names& names);
  std::uint64_t state_hash(const Facts& facts) const;

  // Whether only a fault, or a request whose fate is unknown, explains the last hold's refusal.
  bool refusal_was_excused() const { return claims_.obstacles().excused; }

 private:
  MaybeMismatch explain_grant(const Event& event, const Facts& facts, const Names& names);
  MaybeMismatch explain_refusal(const Event& event, const Facts& facts, const Names& names) const;

  PossibleStates possible_states_;
  Occupancy occupancy_;
  Claims claims_;
  // The order for each buyer and idempotency key. It follows from the facts.
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint64_t>, std::size_t> order_by_key_;
  boost::unordered_flat_set<std::uint64_t> asked_after_cancellation_;
};

}  // namespace lastseat::model
