#include <string>
#include <vector>

#include <absl/strings/str_replace.h>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "traces/diagram.hpp"
#include "traces/names.hpp"
#include "traces/render/heading.hpp"
#include "traces/render/holdings.hpp"
#include "traces/render/lanes.hpp"
#include "traces/render/plot.hpp"
#include "traces/render/statements.hpp"
#include "traces/support/markup.hpp"
#include "traces/support/sql_text.hpp"
#include "traces/support/text.hpp"

// The page's script draws what is prepared here; page/trace.js gives the data's types.
namespace lastseat::traces {
namespace {

namespace json = boost::json;

json::array changed_rows(const Detail& detail) {
  json::array rows;
  for (const RowChange& change : detail.changes) {
    json::array cells;
    for (const RowChange::Cell& cell : change.cells) {
      cells.emplace_back(
          json::array{printable(cell.column), printable(cell.before), printable(cell.after)});
    }
    rows.emplace_back(json::object{
        {"title",
         printable(fmt::format("{} {} {}", stored_name(change.write), change.table, change.row))},
        {"cells", std::move(cells)}});
  }
  return rows;
}

json::object step_data(const Trace& trace, const Beat& beat, const Narrator& narrator,
                       const Lanes& lanes, Holdings& holdings) {
  const Event& event = trace.events[beat.index];
  json::object step{{"time", precise_time(event.time)},
                    {"who", actor_name(event.actor)},
                    {"what", narrator.what(event, beat)}};
  for (const std::size_t grant : beat.lapsed)
    step["what"].as_string().insert(
        0, fmt::format("({} first) ", narrator.lapse(trace.events[grant])));
  if (const auto arrow = lanes.arrow_of(event)) {
    step["arrow"] = json::object{{"from", arrow->from}, {"to", arrow->to}, {"reply", arrow->reply}};
  }
  if (lanes.shares_a_lane(event.actor)) step["crowded"] = true;
  if (!event.file.empty()) step["code"] = code_place(event);
  if (event.kind == Kind::statement || event.kind == Kind::lock_wait) {
    step["sql"] = printable(on_one_line(event.text));
    step["parameters"] = printable(parameters_of(event));
    if (event.detail && !event.detail->note.empty()) step["result"] = printable(event.detail->note);
  }
  if (event.detail && !event.detail->changes.empty()) step["rows"] = changed_rows(*event.detail);
  json::array changes;
  for (const Holdings::Change& change : holdings.after(event)) {
    changes.emplace_back(json::array{change.panel, change.key, change.text});
  }
  if (!changes.empty()) step["changes"] = std::move(changes);
  step["marks"] = fmt::format("{} {}", event.kind == Kind::fault ? "fault" : "",
                              is_evidence(trace, beat.index) || beat.harmful ? "violation" : "");
  return step;
}

// With "<" escaped, nothing in the data can end its script element.
std::string page_data(const Trace& trace, const Narrator& narrator, const std::vector<Beat>& plot,
                      const StoryOptions& options) {
  const Lanes lanes(trace, plot);
  Holdings holdings(narrator);
  json::array steps;
  for (const Beat& beat : steps_to_show(trace, narrator.subjects(), true))
    steps.emplace_back(step_data(trace, beat, narrator, lanes, holdings));
  json::array story;
  for (const Beat& beat : plot) story.emplace_back(beat.index);
  const json::object data{{"lanes", json::array(lanes.names().begin(), lanes.names().end())},
                          {"story", std::move(story)},
                          {"verbose", options.verbose},
                          {"steps", std::move(steps)}};
  return absl::StrReplaceAll(json::serialize(data), {{"<", "\\u003c"}});
}

}  // namespace

std::string to_html(const Trace& trace, const StoryOptions& options) {
  const Narrator narrator(trace);
  const std::vector<Beat> plot = plot_of(trace, narrator.subjects());
  const Heading heading = heading_of(trace, plot, options.path);
  std::string commands;
  for (const auto& [purpose, command] : heading.commands) {
    commands += fmt::format("<h3>{}</h3><pre>{}</pre>\n", purpose, html_text(command));
  }
  const std::string body = fmt::format(
      R"(<header>
<h1><span class="{}">{}</span> {}</h1>
<p id="summary">{} <b>{}</b></p>
<p class="faint" id="origin">{}</p>
<nav aria-label="Steps">
<span class="switch"><button id="story">Story</button><button id="all">Every step</button></span>
<span class="switch"><button id="back" aria-label="Previous step">&larr;</button><button id="next" aria-label="Next step">&rarr;</button></span>
<form id="find" role="search"><input id="query" type="search" aria-label="Go to a step by its number or its text" placeholder="Step or text"> <output id="found" class="faint"></output></form>
<span class="legend fault">fault</span> <span class="legend violation">shows the violation</span>
<span class="faint keys">Arrow keys step, S switches, and P goes to the panel</span>
</nav>
<noscript><pre>{}</pre></noscript>
</header>
<main id="diagram" tabindex="0" aria-label="Sequence diagram"><div id="lanes"></div><div id="steps"></div></main>
<aside id="panel" tabindex="0" aria-label="The selected step"><div id="detail" aria-live="polite"></div>
{}<details><summary>Scenario</summary><pre>{}</pre></details>
</aside>
<script id="data" type="application/json">{}</script>
)",
      trace.failure ? "bad" : "good", html_text(heading.verdict), html_text(heading.message),
      html_text(trace.summary), html_text(fmt::to_string(fmt::join(heading.near_misses, " "))),
      html_text(heading.origin), html_text(tell_story(trace)), commands, html_text(trace.scenario),
      page_data(trace, narrator, plot, options));
  return html_page({heading.verdict + ": " + trace.scenario_name, "trace.css", "trace.js", body});
}

}  // namespace lastseat::traces
