#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "traces/diagram.hpp"
#include "traces/story.hpp"
#include "traces/trace_file.hpp"

// Whatever opens must render in every format, keep escapes off the terminal, and open again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lastseat::traces;
  Trace trace;
  try {
    trace = parse_trace(decode_text(std::string(data, data + size), "fuzz"), "fuzz");
  } catch (const BadInput&) {
    return 0;
  }
  const std::string shown =
      tell_story(trace, {.verbose = true}) + to_mermaid(trace) + to_html(trace);
  if (shown.find('\x1b') != std::string::npos) std::abort();
  const std::string json = to_json(parse_trace(to_json(trace), "written"));
  if (parse_trace(json, "written again").events.size() != trace.events.size()) std::abort();
  return 0;
}
