#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "traces/render/subjects.hpp"
#include "traces/trace.hpp"

namespace lastseat::traces {

inline constexpr std::size_t most_story_steps = 16;

// One step of a story, with what its place in the story adds to it.
struct Beat {
  std::size_t index = 0;
  std::string row;                // The row that it read, if another step shows which.
  std::set<std::string> columns;  // Those that it shares with other steps.
  std::string remark;             // As "rolled back".
  std::size_t too_early_for = 0;  // The write or commit that it would have had to follow.
  bool harmful = false;
  std::vector<std::size_t> lapsed;  // The grants of the holds that ran out just before it.
};

// The few steps that best explain the trace's failure, in order.
std::vector<Beat> plot_of(const Trace& trace, const Subjects& subjects);

// The plot, or every step.
std::vector<Beat> steps_to_show(const Trace& trace, const Subjects& subjects, bool all);

bool is_evidence(const Trace& trace, std::size_t index);

}  // namespace lastseat::traces
