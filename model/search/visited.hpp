#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/search/move.hpp"

namespace lastseat::model::exhaustive {

// Moves that need not be tried in a state, because a sibling's subtree covers them.
using SleepSet = std::vector<const Move*>;

// Null if no move in `moves` has this key.
const Move* find_move(const SleepSet& moves, std::uint64_t key);

// The states that any thread has reached, each with the moves that nobody has tried from it.
// Keeping those is what makes sleep sets sound beside a cache of states: see Godefroid, "Partial-
// Order Methods for the Verification of Concurrent Systems" (1996), chapter 5.
class Visited {
 public:
  // Gives nothing if the state is new. Otherwise it gives the moves that were asleep at every
  // earlier visit but are awake now, and leaves in `asleep` those that still need no trying.
  std::optional<SleepSet> visit(std::uint64_t state, SleepSet& asleep);

  std::uint64_t size() const { return size_.load(std::memory_order_relaxed); }
  // An upper estimate, with room for a table to double.
  std::uint64_t bytes() const;

 private:
  struct Shard {
    std::mutex mutex;
    boost::unordered_flat_map<std::uint64_t, const SleepSet*> states;
  };

  // Few sets differ, so states share them.
  const SleepSet* share(const SleepSet& moves);

  std::array<Shard, 64> shards_;
  std::mutex sets_mutex_;
  boost::unordered_flat_map<std::uint64_t, std::unique_ptr<SleepSet>> sets_;
  std::atomic<std::uint64_t> size_ = 0;
  std::atomic<std::uint64_t> set_bytes_ = 0;
};

}  // namespace lastseat::model::exhaustive
