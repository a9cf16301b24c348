#pragma once

#include <cstdint>

#include "sim/kernel/event_queue.hpp"

namespace lastseat::sim {

class WorldState {
 public:
  virtual ~WorldState() = default;
  virtual const EventQueue& event_queue() const = 0;
  // Covers the stores, each instance's memory, each task's inputs, the messages in flight, the
  // timers and the clocks.
  virtual std::uint64_t state_hash() const = 0;
  // As RunSummary::parts_used, since the last call.
  virtual std::uint64_t take_parts_used() const = 0;
};

// The model checker's hooks into a run, for state hashing and partial-order reduction.
class Explorer {
 public:
  // A step that writes this conflicts with every other.
  static constexpr std::uint64_t everything = 0;

  virtual ~Explorer() = default;
  // Called when something is enabled. Returns false to end the run here.
  virtual bool before_step(const WorldState& world) = 0;
  // Called as a run ends. Returns true if it has put the run's memory back as it was at an earlier
  // `before_step`, from where the run then goes on.
  virtual bool rewind(const WorldState& /*world*/) { return false; }
  // Two steps commute unless they touch the same resource and one of them writes it.
  virtual void touched(std::uint64_t resource, bool written) = 0;
};

}  // namespace lastseat::sim
