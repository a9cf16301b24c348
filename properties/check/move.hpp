#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "properties/check/footprint.hpp"
#include "traces/trace.hpp"

namespace lastseat::properties::exhaustive {

// How many faults and detours a path may take, or has taken.
struct Budget {
  std::uint32_t faults = 0;
  std::uint32_t detours = 0;

  // Counts an answer other than zero.
  void spend(traces::Nature nature);
  bool covers(const Budget& spent) const {
    return spent.faults <= faults && spent.detours <= detours;
  }
  bool operator==(const Budget&) const = default;
};

// One way to leave a state: the event, and the answers to the questions that it raised.
struct Move {
  struct Answer {
    std::uint32_t value = 0;
    std::uint32_t options = 0;
    traces::Nature nature = traces::Nature::timing;
  };

  // The event and the leading answers that pick out a move. Any further answers are zero.
  struct Plan {
    std::uint64_t event = 0;
    std::vector<std::uint32_t> values;
  };

  Plan plan() const;
  Budget spent_after(Budget before) const;
  // The next way to take the same event, counting through the answers like an odometer.
  std::optional<Plan> successor(const Budget& before, const Budget& bounds) const;

  std::uint64_t event = 0;
  std::uint32_t steps = 1;  // Each after the first is of the only event that is enabled.
  std::vector<Answer> answers;
  Footprint footprint;
};

}  // namespace lastseat::properties::exhaustive
