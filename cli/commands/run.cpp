#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/frame/interrupt.hpp"
#include "cli/frame/options.hpp"
#include "cli/frame/progress.hpp"
#include "cli/results/replay_report.hpp"
#include "cli/results/sweep_report.hpp"
#include "sim/scenarios/load.hpp"
#include "sim/targets.hpp"
#include "traces/support/text.hpp"
#include "traces/trace_file.hpp"

namespace lastseat::cli {
namespace {

using properties::seed_limit;

// A run in lockstep is slow, and no count of seeds would suit every service.
std::optional<sim::Duration> time_from(const Arguments& arguments, const sim::Scenario& scenario) {
  const bool counted = arguments.has("--seeds") || arguments.has("--seed");
  if (scenario.service && !counted && !arguments.has("--time")) return std::chrono::minutes(1);
  return arguments.duration("--time");
}

bool is_open_ended(const Arguments& arguments, const sim::Scenario& scenario) {
  return time_from(arguments, scenario) && !arguments.has("--seeds") && !arguments.has("--seed");
}

std::uint64_t first_seed_from(const Arguments& arguments) {
  if (arguments.text("--first-seed") != "random") {
    return arguments.number("--first-seed", 0, seed_limit - 1).value_or(1);
  }
  if (arguments.has("--shard")) {
    throw traces::BadInput("shards must share their range: give each the same --first-seed number");
  }
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>(1, seed_limit / 2)(entropy);
}

properties::SeedRange seeds_from(const Arguments& arguments, bool open_ended) {
  for (const char* other : {"--seeds", "--first-seed", "--shard"}) {
    arguments.refuse_together("--seed", other);
  }
  if (const auto seed = arguments.number("--seed", 0, seed_limit - 1)) return {*seed, 1};
  if (arguments.has("--save")) throw traces::BadInput("--save", 0, "needs --seed");

  properties::SeedRange seeds{.first = first_seed_from(arguments)};
  const std::uint64_t most = seed_limit - seeds.first;
  seeds.count = arguments.number("--seeds", 1, most)
                    .value_or(open_ended ? most : std::min(seeds.count, most));
  if (const auto shard = arguments.text("--shard")) seeds.shard = parse_shard(*shard, "--shard");
  return seeds;
}

SweepSummary summary_of(const sim::Scenario& scenario, const properties::SweepOptions& options,
                        const Arguments& arguments) {
  const std::string judged = fmt::format("{}", fmt::join(options.properties, " "));
  const std::uint64_t setup = traces::hash_of(
      impl::text_hash(sim::to_toml(scenario)), impl::text_hash(judged), options.keep_going,
      options.around ? properties::hash_of(*options.around) : 0);
  return {.setup = traces::hex(setup),
          .seeds = options.seeds,
          .open_ended = is_open_ended(arguments, scenario),
          .buyers_pay = terms_of(scenario).buyers_pay,
          .stopped = properties::Stopped::interrupted};
}

properties::SweepResult sweep_with_progress(const sim::Scenario& scenario,
                                            properties::SweepOptions options, bool open_ended) {
  Progress progress;
  options.on_progress = [&](std::uint64_t runs) {
    progress.update([&] {
      const auto rate = static_cast<std::uint64_t>(static_cast<double>(runs) / progress.seconds());
      return fmt::format("{}: {}{} seeds, {} a second", scenario.name, traces::with_commas(runs),
                         open_ended ? "" : " of " + traces::with_commas(options.seeds.size()),
                         traces::with_commas(rate));
    });
    return !interrupted();
  };
  return properties::sweep(scenario, options);
}

properties::CaptureOptions capture_options_for(std::uint64_t seed,
                                               const std::vector<std::string>& properties,
                                               const Arguments& arguments) {
  return capture_options(
      arguments, fmt::format("{} --seed {}", command_line("run", arguments, properties), seed));
}

// Lists the scenario's expected violations that were not seen, since a lesser one can come first.
std::string expectation_note(const sim::Scenario& scenario, const properties::Outcome& outcome) {
  std::vector<std::string> unbroken;
  for (const std::string& property : scenario.expect) {
    if (std::ranges::count(outcome.judged, property) == 0 || outcome.failure_of(property)) continue;
    unbroken.push_back(fmt::format("{0} (try --property {0})", property));
  }
  return note("yet to break", unbroken);
}

ExitCode sweep_and_report(const sim::Scenario& scenario, const properties::SweepOptions& options,
                          Report report, const Arguments& arguments) {
  SweepSummary summary = summary_of(scenario, options, arguments);
  Report so_far = report;
  so_far.outcome.judged = properties::properties_judged(options.properties);
  describe_sweep(so_far, summary);
  announce(so_far, arguments);

  const properties::SweepResult result = sweep_with_progress(scenario, options, summary.open_ended);
  report.outcome = properties::outcome_of(scenario, options, result, summary.open_ended);
  for (const properties::FailingSeed& failing : result.failures) {
    // Name the property, or rerunning this seed alone might report a graver one.
    const auto judged =
        options.keep_going ? std::vector{failing.failure.property} : options.properties;
    report.outcome.findings.push_back(properties::capture(
        scenario, options, failing, capture_options_for(failing.seed, judged, arguments)));
  }
  summary.totals = result.totals;
  summary.stopped = result.stopped;
  if (!result.failures.empty()) report.notes += expectation_note(scenario, report.outcome);
  if (scenario.service) report.notes += patience_note(scenario, report.outcome);
  describe_sweep(report, summary);
  if (scenario.service && result.failures.empty())
    describe_limits(report, *sim::make_target(scenario));
  if (arguments.has("--save") && result.failures.empty() && !report.outcome.unfinished) {
    const std::uint64_t seed = options.seeds.first;
    const std::filesystem::path path = properties::save_passing(
        scenario, options, seed, capture_options_for(seed, options.properties, arguments));
    report.notes += note("saved", {{path.string()}});
    report.details["trace"] = traces::printable(path.string());
  }
  return deliver(report, arguments);
}

// With --from, when the trace itself fails: there is no fix to try variations on.
ExitCode report_still_failing(const sim::Scenario& scenario,
                              const properties::SweepOptions& options, const Report& replayed,
                              const Arguments& arguments) {
  Report report{"run", scenario.name, replayed.outcome};
  report.folder = out_folder_from(arguments);
  report.outcome.doubt = "the trace itself fails, so no variation was tried";
  properties::Finding& finding = report.outcome.findings.front();
  const std::string again = command_line("run", arguments, options.properties);
  properties::Finding captured = properties::capture(scenario, *options.around, finding.failure,
                                                     capture_options(arguments, again));
  captured.also = finding.also;
  finding = std::move(captured);
  SweepSummary summary = summary_of(scenario, options, arguments);
  summary.stopped = properties::Stopped::failure;
  describe_sweep(report, summary);
  report.covered = replayed.covered;
  return deliver(report, arguments);
}

ExitCode run_seeds(const Arguments& arguments) {
  const auto from = arguments.text("--from");
  const auto recording = from ? std::optional(traces::read_trace(*from)) : std::nullopt;
  const sim::Scenario scenario =
      from && !arguments.has("SCENARIO")
          ? with_overrides(properties::scenario_of(*recording, *from), arguments)
          : scenario_from(arguments);
  properties::SweepOptions options{
      .seeds = seeds_from(arguments, is_open_ended(arguments, scenario)),
      .properties = properties_from(arguments),
      .jobs = jobs_from(arguments),
      .keep_going = arguments.has("--keep-going"),
      .time = time_from(arguments, scenario)};
  catch_interrupts();
  Report report{.command = "run", .scenario = scenario.name, .folder = out_folder_from(arguments)};
  if (recording) {
    options.around = properties::inputs_for(*recording, scenario);
    const auto replay = properties::replay(*recording, scenario, {options.properties});
    const Report replayed = report_of(replay, *recording, *from, options.properties);
    if (!replay.failures.empty())
      return report_still_failing(scenario, options, replayed, arguments);
    report.notes = note("varied from", {{replayed.covered}});
  }
  return sweep_and_report(scenario, options, std::move(report), arguments);
}

}  // namespace

Command run_command() {
  return {
      "run",
      "Sweep seeds; save and shrink the lowest one that fails",
      {scenario_option,
       {"--seeds", "N",
        "How many; 10,000 by default, or as many as fit in --time, which is 1m for a [service]"},
       {"--first-seed", "S|random", "Where the range starts; 1 by default"},
       {"--seed", "S", "Only this seed"},
       time_option,
       jobs_option,
       {"--shard", "I/N", "Only the seeds with seed mod N = I"},
       faults_option,
       set_option,
       property_option,
       expect_option,
       {"--keep-going", "", "Finish the range, and report each broken property once"},
       {"--from", "TRACE", "Replay a trace, then sweep variations of it"},
       {"--save", "", "With --seed, write the trace even if it passes"},
       out_option,
       json_option,
       junit_option},
      R"(  lastseat run late-payment-confirms
  lastseat run --set design.hold=redis --faults crash,pause --seeds 100000
  lastseat run sale.toml --time 2m --first-seed random --junit lastseat.xml
  lastseat run --from bug.trace --set design.hold=atomic)",
      run_seeds};
}

}  // namespace lastseat::cli
