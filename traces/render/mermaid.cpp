#include <algorithm>
#include <cctype>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "traces/diagram.hpp"
#include "traces/render/heading.hpp"
#include "traces/render/lanes.hpp"
#include "traces/render/narrator.hpp"
#include "traces/render/plot.hpp"
#include "traces/support/text.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::traces {
namespace {

// Mermaid gives a meaning to most punctuation, so all but the harmless is written as a code. It
// never breaks lines by itself, and one long label would stretch the whole diagram.
std::string mermaid_text(std::string_view text) {
  constexpr std::size_t line_width = 36;
  std::string safe;
  std::size_t column = 0;
  for (const char letter : shortened(text, 200)) {
    const auto code = static_cast<unsigned char>(letter);
    if (++column > line_width && letter == ' ') {
      safe += "<br>";
      column = 0;
    } else if (code >= 0x80 || std::isalnum(code) != 0 ||
               std::string_view(" ,.:'()-_/").find(letter) != std::string_view::npos) {
      safe += letter;
    } else {
      safe += fmt::format("#{};", code);
    }
  }
  return safe;
}

std::string highlighted(const std::string& line, std::string_view colour) {
  return fmt::format("  rect rgba({}, 0.15)\n  {}  end\n", colour, line);
}

// `everyone` stands for the lanes that a note about the whole world spans.
std::string step_line(const Trace& trace, const Narrator& narrator, const Lanes& lanes,
                      const Beat& beat, const std::string& everyone) {
  const std::size_t index = beat.index;
  constexpr std::string_view red = "220, 40, 40";
  constexpr std::string_view amber = "230, 160, 0";
  const Event& event = trace.events[index];
  const auto arrow = lanes.arrow_of(event);
  const std::string shape =
      !arrow ? "Note over " + everyone
      : arrow->from == arrow->to
          ? fmt::format("Note over L{}", arrow->from)
          : fmt::format("L{}{}L{}", arrow->from, arrow->reply ? "-->>" : "->>", arrow->to);
  const std::string who = lanes.shares_a_lane(event.actor) ? actor_name(event.actor) + " " : "";
  const std::string line =
      fmt::format("  {}: {}\n", shape,
                  mermaid_text(fmt::format("{}. ({}) {}{}", index + 1, clock_time(event.time), who,
                                           narrator.what(event, beat))));
  return event.kind == Kind::fault                   ? highlighted(line, amber)
         : is_evidence(trace, index) || beat.harmful ? highlighted(line, red)
                                                     : line;
}

std::string diagram_of(const Trace& trace, const Narrator& narrator, const Lanes& lanes,
                       const std::vector<Beat>& steps, std::size_t left_out) {
  std::set<std::size_t> used;
  for (const Beat& beat : steps) {
    if (const auto arrow = lanes.arrow_of(trace.events[beat.index]))
      used.insert({arrow->from, arrow->to});
  }
  std::string diagram = "sequenceDiagram\n";
  for (const std::size_t lane : used)
    diagram += fmt::format("  participant L{} as {}\n", lane, lanes.names()[lane]);
  const std::string everyone =
      used.empty() ? "sale" : fmt::format("L{},L{}", *used.begin(), *used.rbegin());
  if (left_out > 0) {
    diagram += fmt::format(
        "  Note over {}: {} left out to fit GitHub's limit.<br>The key steps and the latest are "
        "shown.<br>The HTML page has them all.\n",
        everyone, count_of(left_out, "earlier step"));
  }
  for (const Beat& beat : steps) {
    for (const std::size_t grant : beat.lapsed)
      diagram += fmt::format("  Note over {}: {}\n", everyone,
                             mermaid_text(narrator.lapse(trace.events[grant])));
    diagram += step_line(trace, narrator, lanes, beat, everyone);
  }
  const Heading heading = heading_of(trace, {}, "");
  return diagram + fmt::format("  Note over {}: {}<br>{}\n", everyone,
                               mermaid_text(heading.verdict), mermaid_text(heading.message));
}

}  // namespace

std::string to_mermaid(const Trace& trace, const StoryOptions& options) {
  constexpr std::size_t github_limit = 50'000;
  constexpr std::size_t shortest_line = 20;
  const Narrator narrator(trace);
  const std::vector<Beat> plot = plot_of(trace, narrator.subjects());
  const Lanes lanes(trace, plot);
  const std::vector<Beat> steps = steps_to_show(trace, narrator.subjects(), options.verbose);
  for (std::size_t latest = std::min(steps.size(), github_limit / shortest_line);;
       latest = latest * 9 / 10) {
    std::vector<Beat> shown;
    std::ranges::set_union(plot, std::span(steps).last(latest), std::back_inserter(shown), {},
                           &Beat::index, &Beat::index);
    std::string diagram = diagram_of(trace, narrator, lanes, shown, steps.size() - shown.size());
    if (diagram.size() < github_limit || latest == 0) return diagram;
  }
}

}  // namespace lastseat::traces
