#pragma once

#include <cstdint>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "properties/check/graph.hpp"
#include "traces/support/rewindable_heap.hpp"

namespace lastseat::properties::exhaustive {

// Copies of a walker's memory at some of the states on its present path. While this lives, its
// thread allocates from a rewindable heap.
class Snapshots {
 public:
  explicit Snapshots(const Budget& bounds) : bounds_(bounds) {}

  // Called as the walker leaves `node`. It saves the state if coming back seems likely enough.
  void leave(const Node& node, bool comes_back);
  void count_step() { ++steps_since_; }

  bool has(const Node& node) const { return places_.contains(node.key); }
  // Forgets the later ones.
  void restore(const Node& node);

 private:
  struct Snapshot {
    std::uint64_t key = 0;
    traces::RewindableHeap::Image image;
  };

  Budget bounds_;
  std::vector<Snapshot> path_;  // Entries past those in `places_` are kept for their memory.
  boost::unordered_flat_map<std::uint64_t, std::size_t> places_;
  std::uint32_t steps_since_ = 0;
  traces::RewindableHeap heap_;
};

}  // namespace lastseat::properties::exhaustive
