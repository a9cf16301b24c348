#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "traces/event.hpp"

namespace lastseat::properties::exhaustive {

// The result of a run as buyers and the ledger see it: who was granted or refused what, who has
// which tickets, and whose money was taken or given back. Times, ids and order are left out.
class SeenOutcome {
 public:
  void observe(const traces::Event& event);
  std::uint64_t hash() const { return hash_; }

 private:
  // `identity` tells a repeat of one fact from a second fact of the same kind.
  void note(std::uint64_t identity, std::uint64_t fact);

  std::set<std::uint64_t> noted_;
  std::map<std::int64_t, std::uint32_t> owners_;  // By booking.
  std::uint64_t hash_ = 0;
};

}  // namespace lastseat::properties::exhaustive
