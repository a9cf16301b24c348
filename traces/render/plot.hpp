#pragma once

#include <cstddef>
#include <vector>

#include "traces/render/subjects.hpp"
#include "traces/trace.hpp"

namespace lastseat::traces {

// With its heading and closing commands, a story of this many steps fits a terminal of 25 lines.
inline constexpr std::size_t most_story_steps = 14;

// The indices, in order, of the few events that best explain the trace's failure.
std::vector<std::size_t> plot_of(const Trace& trace, const Subjects& subjects);

// The plot, or every index.
std::vector<std::size_t> steps_to_show(const Trace& trace, const Subjects& subjects, bool all);

bool is_evidence(const Trace& trace, std::size_t index);

}  // namespace lastseat::traces
