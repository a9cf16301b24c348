#include <chrono>
#include <cstdio>

#include <boost/json/array.hpp>
#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/frame/interrupt.hpp"
#include "cli/frame/options.hpp"
#include "cli/frame/terminal.hpp"
#include "cli/results/report.hpp"
#include "sim/linked/sql/isolation/doubt.hpp"
#include "sim/linked/sql/isolation/run.hpp"
#include "sim/linked/sql/isolation/survey.hpp"
#include "traces/support/input.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

namespace isolation = sim::sql::isolation;

constexpr const char* never_property = "never";

// A spec may compare now() with a date. Starting at midnight keeps a day's runs identical.
isolation::Options spec_options() {
  return {.start = std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now())};
}

std::string permutation_line(const std::vector<std::string>& steps) {
  std::string line = "permutation";
  for (const std::string& step : steps) line += " " + isolation::spelling_of(step);
  return line;
}

ExitCode judge_schedules(const isolation::Spec& spec, const std::string& path,
                         const Arguments& arguments) {
  const std::string query = *arguments.text("--never");
  Report report{.command = "sql", .scenario = path, .outcome = {.judged = {never_property}}};
  announce(report, arguments);
  catch_interrupts();
  const isolation::NeverResult result =
      isolation::check_never(spec, query, spec_options(), interrupted);

  report.covered = traces::count_of(result.schedules, "schedule");
  report.outcome.doubt =
      traces::printable(isolation::doubt_about(result, spec, query, spec_options(), interrupted));
  report.outcome.unfinished = !result.complete;
  report.outcome.coverage.exercised[never_property] = result.schedules;
  report.details = {{"query", traces::printable(query)},
                    {"complete", result.complete},
                    {"schedules", result.schedules},
                    {"violations", result.violations}};
  if (result.violations == 0) {
    std::vector<std::string> errors;
    errors.reserve(result.errors.size());
    for (const auto& [message, sqlstate] : result.errors) errors.push_back(message);
    report.notes = note("steps met", errors);
    return deliver(report, arguments);
  }
  const std::string story = permutation_line(result.steps) + "\n" + result.transcript + "\n" +
                            "Then the query returns:\n" + result.rows;
  report.notes = "\n" + story.substr(0, story.size() - 1);
  report.details["schedule"] = boost::json::array(result.steps.begin(), result.steps.end());
  report.details["transcript"] = story;
  report.outcome.findings.push_back(
      {.failure = {.property = never_property,
                   .message = fmt::format("the query returns a row after {} of {}",
                                          traces::with_commas(result.violations), report.covered)},
       .reproduce = fmt::format("{} sql {} --never {}", traces::program_name(),
                                traces::shell_word(path), traces::shell_word(query))});
  return deliver(report, arguments);
}

// Mending one refusal at a time is slow, so where there are several they are all told at once.
void refuse_all_at_once(const isolation::Spec& spec, const std::string& path) {
  const auto refusals = isolation::unsupported_in(spec);
  if (refusals.size() < 2) return;
  std::string lines;
  for (const auto& [line, message] : refusals)
    lines += fmt::format("\n{}:{}: {}", path, line, message);
  throw traces::BadInput(
      fmt::format("{} has {} things that are not supported", path, refusals.size()),
      "They are:" + lines);
}

ExitCode run_sql_spec(const Arguments& arguments) {
  const std::string path = *arguments.text("SPEC");
  if (!arguments.has("--never") && (arguments.has("--json") || arguments.has("--junit"))) {
    throw traces::BadInput("--json and --junit give a verdict, so they need --never QUERY");
  }
  try {
    const isolation::Spec spec =
        isolation::read_spec(traces::read_text_file(path, isolation::max_spec_bytes));
    refuse_all_at_once(spec, path);
    if (arguments.has("--never")) return judge_schedules(spec, path, arguments);
    const isolation::Transcript transcript = isolation::run_spec(spec, spec_options());
    std::fputs(transcript.warnings.c_str(), stderr);
    print(transcript.output);
    return ExitCode::holds;
  } catch (const isolation::SpecError& error) {
    throw traces::BadInput(path, error.line(), error.what());
  } catch (const isolation::QueryError& error) {
    throw traces::BadInput("--never", 0, error.what());
  }
}

}  // namespace

Command sql_command() {
  return {"sql",
          "Race your own SQL: run a PostgreSQL isolationtester spec on the simulated database",
          {{"SPEC", "", "The file, or /dev/stdin", Option::Count::required},
           {"--never", "QUERY", "Exit 1 if this returns a row after any schedule"},
           json_option,
           junit_option},
          R"(  lastseat sql race.spec
  lastseat sql race.spec --never 'SELECT seat FROM bookings GROUP BY seat HAVING count(*) > 1')",
          run_sql_spec};
}

}  // namespace lastseat::cli
