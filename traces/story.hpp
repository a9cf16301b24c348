#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "traces/trace.hpp"

namespace lastseat::traces {

struct StoryOptions {
  bool verbose = false;  // Every step, rather than those that matter.
  bool colour = false;
  std::string path;  // Where the trace is saved. Without it there is no replay command.
};

// The whole report: the verdict, the steps, and what to type next. Step N is events[N - 1].
std::string tell_story(const Trace& trace, const StoryOptions& options = {});

// The index of each event that the story shows, with that of the write or commit that it came too
// early to see, or zero.
std::map<std::size_t, std::size_t> story_steps(const Trace& trace);

// One event on one line, as "0:00 buyer 1 holds A1 until 10:00", to show where two runs diverge.
std::string tell_event(const Trace& trace, std::size_t index);

}  // namespace lastseat::traces
