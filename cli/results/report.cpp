#include "cli/results/report.hpp"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include <boost/json/array.hpp>
#include <fmt/format.h>

#include "cli/frame/interrupt.hpp"
#include "cli/frame/options.hpp"
#include "cli/frame/progress.hpp"
#include "cli/frame/terminal.hpp"
#include "cli/results/formats.hpp"
#include "traces/support/input.hpp"
#include "traces/support/output.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

void write_files(const Report& report, const Arguments& arguments) {
  if (!report.folder.empty()) {
    traces::write_file_atomically(report.folder / result_file_name, json_line(json_of(report)));
  }
  if (const auto path = arguments.text("--junit")) {
    traces::write_file_atomically(*path, junit_of({&report, 1}));
  }
}

ExitCode exit_code_of(const properties::Outcome& outcome, const Arguments& arguments) {
  if (const auto expected = arguments.text("--expect")) {
    if (outcome.failure_of(*expected)) return ExitCode::holds;
    return outcome.unfinished && outcome.findings.empty() ? ExitCode::inconclusive
                                                          : ExitCode::violated;
  }
  switch (outcome.verdict()) {
    case properties::Verdict::holds: return ExitCode::holds;
    case properties::Verdict::violated: return ExitCode::violated;
    default: return ExitCode::inconclusive;
  }
}

std::string text_with_expectation(const Report& report, const Arguments& arguments) {
  std::string text = text_of(report, wants_colour());
  const auto expected = arguments.text("--expect");
  if (expected && !report.outcome.failure_of(*expected)) {
    text += fmt::format("\n{} was expected to break, and did not\n", *expected);
  }
  return text;
}

void absorb(Report& whole, const Report& part) {
  properties::Outcome& outcome = whole.outcome;
  outcome.judged = part.outcome.judged;
  outcome.coverage.add(part.outcome.coverage);
  outcome.findings.insert(outcome.findings.end(), part.outcome.findings.begin(),
                          part.outcome.findings.end());
  if (outcome.doubt.empty()) outcome.doubt = part.outcome.doubt;
}

// JUnit has one test case for each scenario and property, however many reports speak of them.
std::vector<Report> by_scenario(std::span<const Report> reports) {
  std::vector<Report> joined;
  for (const Report& report : reports) {
    const auto same = std::ranges::find(joined, report.scenario, &Report::scenario);
    if (same == joined.end()) {
      joined.push_back(report);
    } else {
      absorb(*same, report);
    }
  }
  return joined;
}

}  // namespace

void announce(Report report, const Arguments& arguments) {
  report.outcome.doubt = fmt::format("lastseat {} started, but did not finish", report.command);
  // Output to a pipe cannot be replaced later, so a pipe gets no provisional result.
  Arguments replaceable = arguments;
  if (traces::is_stream(arguments.text("--junit").value_or(""))) replaceable.add("--junit", {});
  write_files(report, replaceable);
}

ExitCode deliver(Report report, const Arguments& arguments) {
  report.outcome.require(arguments.all("--property"));
  // Printing comes first, so that a full disk cannot hide a verdict.
  print(arguments.has("--json") ? json_line(json_of(report))
                                : text_with_expectation(report, arguments));
  write_files(report, arguments);
  return exit_code_of(report.outcome, arguments);
}

ExitCode deliver(std::span<const Report> reports, std::string_view key,
                 const Arguments& arguments) {
  Report whole{.command = reports.front().command};
  boost::json::array parts;
  std::string text;
  ExitCode code = ExitCode::holds;
  for (const Report& report : reports) {
    absorb(whole, report);
    parts.push_back(json_of(report));
    text += text_with_expectation(report, arguments) + "\n";
    const ExitCode own = exit_code_of(report.outcome, arguments);
    if (code != ExitCode::violated && own != ExitCode::holds) code = own;
  }
  const auto count = [&](properties::Verdict verdict) {
    return std::ranges::count(reports, verdict,
                              [](const Report& r) { return r.outcome.verdict(); });
  };
  text += fmt::format("{} {}: {} violated, {} inconclusive, {} held\n", reports.size(), key,
                      count(properties::Verdict::violated),
                      count(properties::Verdict::inconclusive), count(properties::Verdict::holds));
  whole.details[key] = std::move(parts);
  print(arguments.has("--json") ? json_line(json_of(whole)) : text);
  if (const auto path = arguments.text("--junit")) {
    traces::write_file_atomically(*path, junit_of(by_scenario(reports)));
  }
  return code;
}

properties::CaptureOptions capture_options(const Arguments& arguments, std::string reproduce) {
  const auto show = [progress = std::make_shared<Progress>()](const properties::RunInputs& best) {
    progress->update([&] {
      const auto faults = properties::count_choices(best.choices, traces::Nature::fault);
      return fmt::format("shrinking: {} and {}", traces::count_of(best.cast.size(), "buyer"),
                         traces::count_of(faults, "fault"));
    });
    return !interrupted();
  };
  return {out_folder_from(arguments),
          std::move(reproduce),
          {.on_progress = show},
          arguments.text("--from").value_or("")};
}

}  // namespace lastseat::cli
