#include "traces/render/heading.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "traces/support/text.hpp"

namespace lastseat::traces {
namespace {

std::string size_of_run(std::uint64_t buyers, std::uint64_t faults) {
  return count_of(buyers, "buyer") + " and " +
         (faults == 0 ? "no fault" : count_of(faults, "fault"));
}

// The last buyers come on top of the run's own, and some of its own may have no step in the story.
std::string cast_in_story(const Trace& trace, std::span<const Beat> plot) {
  const Subjects subjects(trace.events);
  std::set<std::uint32_t> own;
  std::set<std::uint32_t> last;
  for (const Beat& beat : plot) {
    const std::uint32_t buyer = subjects.of(trace.events[beat.index]).buyer;
    const auto comes_last = [&](const Event& event) {
      return event.actor == Actor{Role::last_buyer, buyer};
    };
    if (buyer != 0 && buyer != stranger)
      (std::ranges::any_of(trace.events, comes_last) ? last : own).insert(buyer);
  }
  std::string text;
  if (!plot.empty() && own.size() < trace.cast.size())
    text += fmt::format(", with {} shown", own.empty() ? "none" : count_of(own.size(), "buyer"));
  if (!last.empty())
    text += fmt::format(", and {} at the last call", count_of(last.size(), "buyer"));
  return text;
}

std::string origin_of(const Trace& trace, std::span<const Beat> plot) {
  const auto faults =
      static_cast<std::uint64_t>(std::ranges::count(trace.events, Kind::fault, &Event::kind));
  std::string origin = trace.scenario_name;
  if (trace.seed) origin += fmt::format(", seed {}", *trace.seed);
  if (trace.mode == TimeMode::untimed) origin += ", found by exhaustive search";
  if (trace.buyers_before_shrinking > trace.cast.size() || trace.faults_before_shrinking > faults) {
    origin += "; shrunk from " +
              size_of_run(trace.buyers_before_shrinking, trace.faults_before_shrinking) + " to " +
              size_of_run(trace.cast.size(), faults);
  } else if (!trace.cast.empty()) {
    origin += "; " + size_of_run(trace.cast.size(), faults);
  }
  if (trace.failure) origin += cast_in_story(trace, plot);
  if (!trace.version.empty()) origin += "; lastseat " + trace.version;
  if (!trace.revision.empty()) origin += " (" + trace.revision + ")";
  return printable(origin);
}

}  // namespace

Heading heading_of(const Trace& trace, std::span<const Beat> plot, std::string_view path) {
  Heading heading{"PASSED", "this run broke no property that was judged", origin_of(trace, plot)};
  if (trace.failure) {
    heading.verdict = "VIOLATED " + printable(trace.failure->property);
    heading.message = printable(trace.failure->message);
    for (const std::string& sentence : trace.failure->near_misses)
      heading.near_misses.push_back(printable(sentence));
  }
  if (!path.empty())
    heading.commands.emplace_back("replay",
                                  program_name() + " replay " + printable(shell_word(path)));
  if (!path.empty())
    heading.commands.emplace_back(
        "all steps", program_name() + " show --verbose " + printable(shell_word(path)));
  if (!trace.reproduce.empty())
    heading.commands.emplace_back("find again", printable(trace.reproduce));
  return heading;
}

}  // namespace lastseat::traces
