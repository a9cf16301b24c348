#pragma once

#include <string>

#include "traces/story.hpp"
#include "traces/trace.hpp"

// A trace as a sequence diagram, with a lane for each buyer, instance and service.
namespace lastseat::traces {

// Mermaid source, which GitHub draws inside a ```mermaid fence. It stays under the 50,000
// characters that GitHub allows by leaving out early steps that are not part of the story.
std::string to_mermaid(const Trace& trace, const StoryOptions& options = {});

// One page that needs no other file and no network. It holds every step, and opens on the story
// unless the options are verbose.
std::string to_html(const Trace& trace, const StoryOptions& options = {});

}  // namespace lastseat::traces
