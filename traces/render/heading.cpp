#include "traces/render/heading.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "traces/support/text.hpp"

namespace lastseat::traces {
namespace {

std::string size_of_run(std::uint64_t buyers, std::uint64_t faults) {
  return count_of(buyers, "buyer") + " and " +
         (faults == 0 ? "no fault" : count_of(faults, "fault"));
}

std::string origin_of(const Trace& trace) {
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
  if (!trace.version.empty()) origin += "; lastseat " + trace.version;
  if (!trace.revision.empty()) origin += " (" + trace.revision + ")";
  return printable(origin);
}

}  // namespace

Heading heading_of(const Trace& trace, std::string_view path) {
  Heading heading{"PASSED", "this run broke no property that was judged", origin_of(trace)};
  if (trace.failure) {
    heading.verdict = "VIOLATED " + printable(trace.failure->property);
    heading.message = printable(trace.failure->message);
  }
  if (!path.empty())
    heading.commands.emplace_back("replay", "lastseat replay " + printable(shell_word(path)));
  if (!path.empty())
    heading.commands.emplace_back("all steps",
                                  "lastseat show --verbose " + printable(shell_word(path)));
  if (!trace.reproduce.empty())
    heading.commands.emplace_back("find again", printable(trace.reproduce));
  return heading;
}

}  // namespace lastseat::traces
