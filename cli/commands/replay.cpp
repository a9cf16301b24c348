#include "properties/sweep/replay.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>

#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/frame/debugger.hpp"
#include "cli/frame/options.hpp"
#include "cli/frame/terminal.hpp"
#include "cli/results/replay_report.hpp"
#include "traces/story.hpp"
#include "traces/support/text.hpp"
#include "traces/trace_file.hpp"

namespace lastseat::cli {
namespace {

// " --set A --set B", to type again.
std::string overrides_of(const Arguments& arguments) {
  std::string words;
  for (const auto& assignment : arguments.all("--set"))
    words += " --set " + traces::shell_word(assignment);
  return words;
}

ExitCode debug_service(const traces::Trace& recording, const std::filesystem::path& path,
                       const sim::Scenario& scenario, const traces::Trace& today,
                       std::uint64_t step, const Arguments& arguments) {
  const std::optional<std::uint64_t> message = properties::message_behind(today, step - 1);
  if (!message) {
    throw traces::BadInput(
        "--break-at", 0,
        fmt::format("no message to the service leads to step {}, so there is no "
                    "place to stop; choose a request, or a call that follows another",
                    step));
  }
  print(fmt::format(
      "stopping before step {}: {}\nA debugger that listens on a port can attach, such as node's "
      "--inspect, JDWP or debugpy. gdb and Delve cannot, as lastseat is tracing the process.\n",
      step, traces::tell_event(today, step - 1)));
  const auto on_break = [](std::string_view where) {
    print(fmt::format("{}. Enter goes on by one move; c and Enter runs to the end.\n",
                      traces::printable(where)));
    std::string answer;
    return std::getline(std::cin, answer) && answer.empty();
  };
  const auto replay = properties::replay(recording, scenario, {{}, *message, on_break});
  return deliver(report_of(replay, recording, path, {}), arguments);
}

ExitCode debug_trace(const std::filesystem::path& path, const Arguments& arguments) {
  const traces::Trace recording = traces::read_trace(path);
  const sim::Scenario scenario =
      with_overrides(properties::scenario_of(recording, path.string()), arguments);
  // Steps are numbered as in the story of today's run, which may not be the recorded one.
  const traces::Trace today = properties::replay(recording, scenario).run;
  const std::uint64_t step = *arguments.number("--break-at", 1, today.events.size());
  if (scenario.service) return debug_service(recording, path, scenario, today, step, arguments);
  const std::optional<std::size_t> call = properties::call_behind(today, step - 1);
  if (!call) {
    throw traces::BadInput(
        "--break-at", 0,
        fmt::format("the service's code has no part in step {}; choose a step that "
                    "names a source line",
                    step));
  }
  const traces::Event& event = today.events[*call];
  if (!under_debugger()) {
    print(gdb_command(fmt::format("replay {}{} --break-at {}", traces::shell_word(path.string()),
                                  overrides_of(arguments), step),
                      event.file, event.line) +
          "\n");
    return ExitCode::holds;
  }
  const auto on_break = [&](std::string_view /*where*/) {
    print(fmt::format("step {}: the service is about to make this call, at {}:{}\n  {}\n",
                      *call + 1, traces::printable(event.file), event.line,
                      traces::printable(event.text)));
    stop_in_debugger();
    return false;
  };
  const auto replay = properties::replay(recording, scenario, {{}, event.call, on_break});
  return deliver(report_of(replay, recording, path, {}), arguments);
}

Report replay_trace(const std::filesystem::path& path, const Arguments& arguments) {
  const std::vector<std::string> judged = properties_from(arguments);
  const traces::Trace recording = traces::read_trace(path);
  const sim::Scenario scenario =
      with_overrides(properties::scenario_of(recording, path.string()), arguments);
  const properties::Replay replay = properties::replay(recording, scenario, {judged});
  Report report = report_of(replay, recording, path, judged);
  if (replay.divergence && arguments.has("--exact") && report.outcome.doubt.empty()) {
    report.outcome.doubt = "the run is not identical to the recording";
  }
  // The file alone would not repeat this run, so the story must not offer it as if it did.
  if (arguments.has("--set") && !report.outcome.findings.empty()) {
    properties::Finding& finding = report.outcome.findings.front();
    finding.path.clear();
    finding.seed = finding.trace->seed = std::nullopt;
    finding.reproduce = finding.trace->reproduce = traces::program_name() + " replay " +
                                                   traces::shell_word(path.string()) +
                                                   overrides_of(arguments);
  }
  return report;
}

ExitCode replay_traces(const Arguments& arguments) {
  const std::vector<std::filesystem::path> paths = files_from(arguments.all("TRACE"), ".trace");
  const bool just_one = paths.size() == 1 && paths.front() == arguments.all("TRACE").front();
  if (arguments.has("--break-at")) {
    if (!just_one) throw traces::BadInput("--break-at", 0, "name one trace");
    for (const char* other : {"--expect", "--exact", "--json", "--junit"}) {
      arguments.refuse_together("--break-at", other);
    }
    return debug_trace(paths.front(), arguments);
  }
  std::vector<Report> reports;
  reports.reserve(paths.size());
  for (const auto& path : paths) reports.push_back(replay_trace(path, arguments));
  const ExitCode code =
      just_one ? deliver(reports.front(), arguments) : deliver(reports, "traces", arguments);
  const auto is_exact = [](const Report& report) { return report.details.at("exact").as_bool(); };
  const bool strayed = arguments.has("--exact") && !std::ranges::all_of(reports, is_exact);
  return strayed ? ExitCode::inconclusive : code;
}

}  // namespace

Command replay_command() {
  return {"replay",
          "Run traces on today's code, and say whether they still fail",
          {{"TRACE", "", "A trace, or a folder of them", Option::Count::at_least_one},
           set_option,
           expect_option,
           {"--exact", "", "Exit 3 unless the run is identical to the recording"},
           {"--break-at", "STEP",
            "Stop at this step: for a [service], until its debugger is attached; otherwise in gdb"},
           json_option,
           junit_option},
          R"(  lastseat replay bug.trace
  lastseat replay bug.trace --set design.hold=atomic
  lastseat replay tests/regressions --junit replays.xml)",
          replay_traces};
}

}  // namespace lastseat::cli
