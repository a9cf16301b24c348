#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "traces/event.hpp"

namespace lastseat::properties::exhaustive {

// The result of a run as buyers and the ledger see it: who was granted or refused what, who has
// which tickets, and whose money was taken or given back. Times, ids and order are left out.
class SeenOutcome {
 public:
  void reset();
  void observe(const traces::Event& event);
  std::uint64_t hash() const { return hash_; }

 private:
  // `identity` tells a repeat of one fact from a second fact of the same kind.
  void note(std::uint64_t identity, std::uint64_t fact);

  std::vector<std::uint64_t> noted_;
  std::vector<std::pair<std::int64_t, std::uint32_t>> owners_;
  std::uint64_t hash_ = 0;
};

}  // namespace lastseat::properties::exhaustive
