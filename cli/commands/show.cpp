#include <array>
#include <string>

#include "cli/commands/commands.hpp"
#include "cli/frame/terminal.hpp"
#include "traces/diagram.hpp"
#include "traces/story.hpp"
#include "traces/trace_file.hpp"

namespace lastseat::cli {
namespace {

ExitCode show_trace(const Arguments& arguments) {
  const std::string format = arguments.text("--format").value_or("text");
  const traces::StoryOptions options{arguments.has("--verbose"), wants_colour(),
                                     *arguments.text("TRACE")};
  const traces::Trace trace = traces::read_trace(options.path);
  if (format == "text") {
    print(traces::tell_story(trace, options));
  } else if (format == "json") {
    print(traces::to_json(trace));
  } else if (format == "mermaid") {
    print(traces::to_mermaid(trace, options));
  } else if (format == "html") {
    print(traces::to_html(trace, options));
  } else {
    const std::array<std::string, 4> formats = {"text", "json", "mermaid", "html"};
    throw traces::BadInput("--format", 0,
                           "unknown format \"" + format + "\"" + traces::suggest(format, formats));
  }
  return ExitCode::holds;
}

}  // namespace

Command show_command() {
  return {"show",
          "Render a trace without running it",
          {{"TRACE", "", "A trace file", Option::Count::required},
           {"--format", "text|json|mermaid|html", "text by default"},
           {"--verbose", "", "Every step, and not only the story"}},
          R"(  lastseat show bug.trace --verbose
  lastseat show bug.trace --format html > bug.html)",
          show_trace};
}

}  // namespace lastseat::cli
