#include "traces/story.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "traces/render/heading.hpp"
#include "traces/render/narrator.hpp"
#include "traces/render/plot.hpp"
#include "traces/render/statements.hpp"
#include "traces/support/text.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::traces {
namespace {

constexpr std::size_t widest_what = 180;
// Places in the code line up after steps of up to this width, and are pushed along by longer ones.
constexpr std::size_t widest_column = 72;

// ANSI's select-graphic-rendition codes.
constexpr std::string_view plain_ink;
constexpr std::string_view bold_ink = "1";
constexpr std::string_view faint_ink = "2";
constexpr std::string_view alarm_ink = "1;31";
constexpr std::string_view fault_ink = "33";

struct StoryRow {
  std::string step, time, who, what, where;
  std::string_view ink;
  std::vector<std::string> particulars;
};

std::string inked(const std::string& text, std::string_view ink, const StoryOptions& options) {
  return options.colour && !ink.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", ink, text) : text;
}

// The fewest digits of a second that tell the steps' times apart.
int decimals_for(const Trace& trace, std::span<const Beat> beats) {
  int decimals = 0;
  for (std::size_t at = 1; at < beats.size(); ++at) {
    const Time one = trace.events[beats[at - 1].index].time;
    const Time other = trace.events[beats[at].index].time;
    while (one != other && decimals < 6 &&
           precise_time(one, decimals) == precise_time(other, decimals))
      decimals = std::max(decimals + 1, 3);
  }
  return decimals;
}

std::vector<StoryRow> story_rows(const Trace& trace, const Narrator& narrator,
                                 std::span<const Beat> beats, const StoryOptions& options) {
  const int decimals = decimals_for(trace, beats);
  std::vector<StoryRow> rows = {{"step", "time", "who", "what", "", faint_ink}};
  for (const Beat& beat : beats) {
    for (const std::size_t index : beat.lapsed) {
      const Event& grant = trace.events[index];
      rows.push_back({"", precise_time(grant.deadline, decimals), "", narrator.lapse(grant)});
    }
    const Event& event = trace.events[beat.index];
    StoryRow row{std::to_string(beat.index + 1), precise_time(event.time, decimals),
                 actor_name(event.actor), narrator.what(event, beat), code_place(event)};
    if (is_evidence(trace, beat.index)) row.ink = bold_ink;
    if (event.kind == Kind::fault) row.ink = fault_ink;
    if (beat.harmful) row.ink = alarm_ink;
    if (!options.verbose) {
      row.what = shortened(row.what, widest_what);
    } else if (event.kind == Kind::statement || event.kind == Kind::lock_wait) {
      row.particulars = statement_particulars(event);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

std::string story_table(const std::vector<StoryRow>& rows, const StoryOptions& options) {
  std::size_t step = 0;
  std::size_t time = 0;
  std::size_t who = 0;
  std::size_t what = 0;
  for (const StoryRow& row : rows) {
    step = std::max(step, row.step.size());
    time = std::max(time, row.time.size());
    who = std::max(who, row.who.size());
    if (!row.where.empty())
      what = std::max(what, std::min(character_count(row.what), widest_column));
  }
  std::string table;
  for (const StoryRow& row : rows) {
    table += inked(fmt::format("{:>{}}  {:>{}}  {:{}}  {}", row.step, step, row.time, time, row.who,
                               who, row.what),
                   row.ink, options);
    if (!row.where.empty()) {
      table.append(2 + what - std::min(what, character_count(row.what)), ' ');
      table += inked(row.where, faint_ink, options);
    }
    table += '\n';
    for (const std::string& line : row.particulars) {
      table.append(step + time + who + 8, ' ')
          .append(inked(printable(line), faint_ink, options))
          .append("\n");
    }
  }
  return table;
}

}  // namespace

std::string tell_story(const Trace& trace, const StoryOptions& options) {
  const Narrator narrator(trace);
  const std::vector<Beat> beats = steps_to_show(trace, narrator.subjects(), options.verbose);
  const Heading heading = heading_of(trace, beats, options.path);
  std::string story = fmt::format(
      "{}: {}\n{}\n\n", inked(heading.verdict, trace.failure ? alarm_ink : bold_ink, options),
      heading.message, heading.origin);
  story += story_table(story_rows(trace, narrator, beats, options), options);
  if (!heading.near_misses.empty())
    story += fmt::format("\n{}\n", fmt::join(heading.near_misses, " "));
  if (!heading.commands.empty()) story += '\n';
  for (const auto& [purpose, command] : heading.commands)
    story += fmt::format("{:11} {}\n", purpose + ":", command);
  return story;
}

std::map<std::size_t, std::size_t> story_steps(const Trace& trace) {
  std::map<std::size_t, std::size_t> steps;
  for (const Beat& beat : plot_of(trace, Subjects(trace.events)))
    steps[beat.index] = beat.too_early_for;
  return steps;
}

std::string tell_event(const Trace& trace, std::size_t index) {
  const Event& event = trace.events.at(index);
  std::string line = clock_time(event.time);
  for (const std::string& part : {actor_name(event.actor), Narrator(trace).what(event)}) {
    if (!part.empty()) line += " " + part;
  }
  return event.file.empty() ? line : line + " (" + code_place(event) + ")";
}

}  // namespace lastseat::traces
