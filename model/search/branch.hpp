#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/search/visited.hpp"

namespace lastseat::model::exhaustive {

// The moves that lead to a state, last first. Replaying them is the only way back to it.
struct Path {
  std::shared_ptr<const Path> before;
  const Move* move = nullptr;
};

// A state with moves still to try. It belongs to one thread at a time.
class Branch {
 public:
  struct Place {
    std::shared_ptr<const Path> path;
    std::uint64_t state = 0;
    Budget spent;
    // No fault or timer can come between a task and its own resources. A step that keeps to itself
    // then commutes with all that can follow, and is the only one that need be tried.
    bool undisturbed = false;
  };

  // Tries every move of the `enabled` events that is not asleep, or else `only` those given.
  Branch(Place place, const Budget& bounds, std::vector<std::uint64_t> enabled, SleepSet asleep,
         std::optional<SleepSet> only);

  const Place& place() const { return place_; }
  // The move to try next, unless all have been.
  const std::optional<Move::Plan>& plan() const { return plan_; }

  // Notes that the plan turned out as `move`, and gives the sleep set of the state it led to.
  SleepSet tried(const Move& move, bool reduce);

 private:
  bool stands_for_all(const Move& move) const;
  void plan_from(std::optional<Move::Plan> candidate);

  Place place_;
  Budget bounds_;
  std::vector<std::uint64_t> events_;  // Not yet begun, the next one last.
  SleepSet asleep_;                    // Also the moves already tried here.
  std::optional<SleepSet> only_;
  std::optional<Move::Plan> plan_;
};

}  // namespace lastseat::model::exhaustive
