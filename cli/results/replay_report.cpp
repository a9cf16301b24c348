#include "cli/results/replay_report.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "properties/sweep/runner.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

std::string comparison_notes(const properties::Replay& replay, const traces::Trace& recording) {
  if (!replay.divergence) {
    return note("the run",
                {{"is identical to the recording", "digest " + traces::hex(replay.run.digest)}});
  }
  std::string notes =
      note("the runs", {{fmt::format("diverge at step {}", replay.divergence->step)}}) +
      note("  recorded", {{replay.divergence->expected}}) +
      note("  now", {{replay.divergence->actual}});
  if (recording.revision != replay.run.revision) {
    notes += note("recorded by",
                  {{fmt::format("lastseat {} ({})", recording.version, recording.revision)}});
  }
  return notes + note("never fired", replay.unfired_faults);
}

std::string fate_of_failure(const properties::Replay& replay, const traces::Trace& recording,
                            const std::vector<std::string>& judged) {
  if (!recording.failure) return replay.failures.empty() ? "still passes" : "now fails";
  const std::string& property = recording.failure->property;
  if (std::ranges::count(judged, property) == 0) return "was not judged on " + property;
  return (properties::find_failure(replay.failures, property) ? "still fails "
                                                              : "no longer fails ") +
         property;
}

}  // namespace

Report report_of(const properties::Replay& replay, const traces::Trace& recording,
                 const std::filesystem::path& path, const std::vector<std::string>& properties) {
  Report report{.command = "replay", .scenario = replay.run.scenario_name};
  properties::Outcome& outcome = report.outcome;
  outcome.judged = properties::properties_judged(properties);
  outcome.coverage = replay.coverage;
  const std::string fate = traces::printable(fate_of_failure(replay, recording, outcome.judged));
  if (!replay.failures.empty()) {
    outcome.findings.push_back({.failure = replay.failures.front(),
                                .also = {replay.failures.begin() + 1, replay.failures.end()},
                                .seed = replay.run.seed,
                                .reproduce = replay.run.reproduce,
                                .trace = replay.run,
                                .path = path});
    if (!replay.ran_to_the_end) outcome.doubt = "the replay stopped at a failure";
  } else if (!replay.unfired_faults.empty()) {
    outcome.doubt =
        fmt::format("it {}, but {} never fired; try variations of it with run --from", fate,
                    traces::count_of(replay.unfired_faults.size(), "recorded fault"));
  } else if (!replay.ran_to_the_end) {
    outcome.doubt = "the run did not drain";
  }
  report.covered = fmt::format("{} {}", traces::printable(path.string()), fate);
  report.notes = comparison_notes(replay, recording);
  report.details = {{"trace", traces::printable(path.string())},
                    {"exact", !replay.divergence},
                    {"digest", traces::hex(replay.run.digest)},
                    {"choices_recorded", recording.choices.size()},
                    {"choices_used", replay.run.choices.size()}};
  if (replay.divergence) {
    report.details["parting"] = {{"step", replay.divergence->step},
                                 {"recorded", replay.divergence->expected},
                                 {"now", replay.divergence->actual}};
  }
  return report;
}

}  // namespace lastseat::cli
