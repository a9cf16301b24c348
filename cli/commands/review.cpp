#include "properties/review/review.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/frame/interrupt.hpp"
#include "cli/frame/options.hpp"
#include "cli/frame/progress.hpp"
#include "cli/frame/terminal.hpp"
#include "properties/review/wording.hpp"
#include "sim/scenarios/load.hpp"
#include "sim/targets.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

constexpr std::chrono::minutes time_for_core_designs(4);

bool reviews_core_designs(const Arguments& arguments) {
  return !arguments.has("SCENARIO") && !arguments.has("--vary");
}

std::string typed_flags(const Arguments& arguments, std::initializer_list<const char*> flags) {
  std::string words;
  for (const char* flag : flags) {
    for (const std::string& value : arguments.all(flag))
      words += fmt::format(" {} {}", flag, traces::shell_word(value));
  }
  return words;
}

std::vector<properties::Candidate> candidates_from(const Arguments& arguments) {
  std::vector<std::string> names =
      reviews_core_designs(arguments) ? properties::core_designs() : arguments.all("SCENARIO");
  if (names.empty()) names = {"default"};
  // --faults is passed on as --set, so that a later --vary of the same key overrides it.
  std::vector<std::string> assignments = arguments.all("--set");
  if (const auto faults = arguments.text("--faults")) {
    sim::parse_faults(*faults);
    assignments.push_back("faults.enabled=" + *faults);
  }
  std::vector<properties::Candidate> candidates;
  for (const std::string& name : names) {
    auto& candidate = candidates.emplace_back(
        properties::Candidate{sim::load_scenario(name), traces::shell_word(name)});
    for (const std::string& assignment : assignments) {
      sim::set_key(candidate.scenario, assignment);
      candidate.arguments += " --set " + traces::shell_word(assignment);
    }
  }
  for (const std::string& variation : arguments.all("--vary"))
    candidates = properties::vary(candidates, variation);
  return candidates;
}

properties::Review review_planned_by(const Arguments& arguments) {
  properties::Review review{
      traces::program_name() + " review",
      arguments.number("--seeds", 1, properties::seed_limit - 1).value_or(10'000)};
  for (const std::string& name : arguments.all("SCENARIO"))
    review.command += " " + traces::shell_word(name);
  review.command +=
      typed_flags(arguments, {"--set", "--faults", "--vary", "--seeds", "--time", "--output"});
  for (properties::Candidate& candidate : candidates_from(arguments)) {
    const properties::ReviewRow& row =
        review.rows.emplace_back(properties::ReviewRow{std::move(candidate)});
    if (row.candidate.scenario.service && !arguments.has("--seeds")) review.seeds = 200;
    try {
      sim::make_target(row.candidate.scenario);
    } catch (const impl::BadDesign& error) {
      throw traces::BadInput(row_title(row), 0, error.what());
    }
  }
  return review;
}

void write_review(const properties::Review& review, const std::filesystem::path& path) {
  const bool markdown = path.extension() == ".md";
  if (!markdown && path.extension() != ".html") {
    throw traces::BadInput("--output", 0,
                           fmt::format("\"{}\" must end in .html or .md", path.string()));
  }
  traces::write_file_atomically(path, markdown ? to_markdown(review) : to_html(review));
}

void conduct_with_progress(properties::Review& review, properties::ReviewOptions options) {
  Progress progress;
  options.on_progress = [&](const properties::ReviewRow& row, std::string_view stage) {
    progress.update([&] {
      return fmt::format("design {} of {}, {}: {}", &row - review.rows.data() + 1,
                         review.rows.size(), traces::printable(row_title(row)), stage);
    });
    return !interrupted();
  };
  conduct(review, options);
}

ExitCode review_designs(const Arguments& arguments) {
  const std::filesystem::path path =
      arguments.text("--output").value_or("lastseat-out/review.html");
  properties::ReviewOptions options{jobs_from(arguments), arguments.duration("--time")};
  if (!options.time && !arguments.has("--seeds") && reviews_core_designs(arguments))
    options.time = time_for_core_designs;
  properties::Review review = review_planned_by(arguments);
  // Writing first rejects a bad path at once, and replaces an old review in case we are killed.
  write_review(review, path);
  catch_interrupts();
  conduct_with_progress(review, options);
  write_review(review, path);
  print(fmt::format("{} The review is in {}\n", review_headline(review),
                    traces::printable(path.string())));

  const ExitCode code = interrupted() ? ExitCode::inconclusive : ExitCode::holds;
  for (const properties::ReviewRow& row : review.rows) {
    // A finding with no trace may have left a thread spinning, so skip the static destructors.
    if (!std::ranges::all_of(row.findings,
                             [](const auto& finding) { return finding.trace.has_value(); }))
      std::_Exit(static_cast<int>(code));
  }
  return code;
}

}  // namespace

Command review_command() {
  return {
      "review",
      "Tabulate designs against properties, as HTML or Markdown",
      {{"SCENARIO", "", "Built-in scenarios or TOML files; the core designs if left out",
        Option::Count::any},
       {"--output", "FILE", "Ends in .html or .md; lastseat-out/review.html by default"},
       {"--vary", "SECTION.KEY=A,B", "A row for each value, with differences marked; repeatable"},
       {"--seeds", "N", "For each design; 10,000 by default, or 200 with a [service]"},
       {"--time", "DURATION", "For the whole review; 4m for the core designs"},
       jobs_option,
       faults_option,
       set_option},
      R"(  lastseat review --output review.html
  lastseat review read-then-write --vary design.fence=unique-index,none --output review.md)",
      review_designs};
}

}  // namespace lastseat::cli
