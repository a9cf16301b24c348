#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "impl/ports/time.hpp"
#include "sim/kernel/action.hpp"
#include "sim/kernel/chooser.hpp"

namespace lastseat::sim {

using impl::Duration;

// The pending events of the discrete-event simulation, and the virtual clock.
//
// In timed mode the earliest entry is next, and equal times keep the order in which they were
// added. In untimed mode every entry that is due is enabled, the chooser picks one, and the clock
// moves only when none is.
class EventQueue {
 public:
  struct Handle {
    std::uint32_t slot = 0;
    std::uint32_t generation = 0;  // Zero is no entry.
  };

  EventQueue(traces::TimeMode mode, Chooser& chooser) : mode_(mode), chooser_(chooser) {}

  Duration now() const { return now_; }
  bool untimed() const { return mode_ == traces::TimeMode::untimed; }

  // `content` is for the state hash: it covers whatever about the action `name` does not.
  Handle add(Name name, std::uint64_t content, Duration delay, Action&& action);
  // Does nothing if the entry has been taken or cancelled.
  void cancel(Handle handle);

  // In timed mode, when the next entry is due and its name.
  std::optional<std::pair<Duration, Name>> peek();
  // Moves the clock, if it must, until something is due. False if nothing ever will be.
  bool advance();
  // Removes and gives the next entry's action. `advance` must have returned true.
  Action take();

  // In untimed mode, the entries that may be taken next, as the chooser numbers them.
  std::size_t enabled_count() const { return enabled_.size(); }
  Name enabled(std::size_t option) const { return entries_[enabled_slot(option)].name; }

  std::uint64_t state_hash() const;
  void clear();

 private:
  struct Entry {
    Name name;
    std::uint64_t content = 0;
    Duration due{};
    std::uint32_t generation = 1;
    Action action;  // Empty once taken or cancelled.
  };
  struct Waiting {
    Duration due;
    std::uint64_t sequence;
    Handle handle;

    bool operator>(const Waiting& other) const {
      return due != other.due ? due > other.due : sequence > other.sequence;
    }
  };
  using Heap = std::vector<Waiting>;  // Cancelled entries stay until they reach the top.

  bool is_live(Handle handle) const {
    return handle.generation != 0 && entries_[handle.slot].generation == handle.generation;
  }
  // Newest first, so that choice 0 lets one request run on without preemption.
  std::uint32_t enabled_slot(std::size_t option) const {
    return enabled_[enabled_.size() - 1 - option];
  }
  // The heap whose top comes first. It is empty only if both are.
  Heap& earliest() {
    return near_.empty() || (!far_.empty() && near_.front() > far_.front()) ? far_ : near_;
  }
  Handle pop_waiting();
  Action vacate(std::uint32_t slot);

  traces::TimeMode mode_;
  Chooser& chooser_;
  Duration now_{};
  std::uint64_t sequence_ = 0;
  // Short delays have their own heap, which stays small however many buyers are asleep.
  Heap near_;
  Heap far_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> vacant_;
  std::vector<std::uint32_t> enabled_;
  std::vector<Name> offered_first_;  // Each ordering question is named after its option 0.
};

}  // namespace lastseat::sim
