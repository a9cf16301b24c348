#include "properties/sweep/finding.hpp"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "properties/sweep/divergence.hpp"
#include "properties/sweep/near_miss.hpp"
#include "properties/sweep/runner.hpp"
#include "sim/choosers/replay_chooser.hpp"
#include "sim/choosers/variation_chooser.hpp"
#include "sim/scenarios/load.hpp"
#include "traces/support/text.hpp"
#include "traces/trace_file.hpp"

namespace lastseat::properties {
namespace {

std::string file_word(std::string_view text) {
  std::string word(text.substr(0, 80));
  std::ranges::replace_if(
      word, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  return word;
}

// A hash that keeps the file names of a scenario's variants apart. Empty for a built-in one.
std::string variant_mark(const sim::Scenario& scenario, const std::optional<RunInputs>& around) {
  const bool is_builtin = std::ranges::count(sim::builtin_scenarios(), scenario.name) != 0 &&
                          sim::differences(scenario, sim::load_scenario(scenario.name)).empty();
  if (is_builtin && !around) return "";
  const std::uint64_t settings = impl::text_hash(sim::to_toml(scenario));
  return "-" + traces::hex(traces::mix(settings, around ? hash_of(*around) : 0)).substr(0, 8);
}

std::filesystem::path trace_path(const sim::Scenario& scenario,
                                 const std::optional<RunInputs>& around, const traces::Trace& trace,
                                 const CaptureOptions& options) {
  std::filesystem::path path =
      options.folder / fmt::format("{}{}.{}.{}.trace", file_word(scenario.name),
                                   variant_mark(scenario, around),
                                   trace.failure ? file_word(trace.failure->property) : "holds",
                                   trace.seed ? std::to_string(*trace.seed) : "check");
  std::error_code ignored;
  if (std::filesystem::equivalent(path, options.input, ignored))
    path.replace_extension(".again.trace");
  return path;
}

// The failure is reported as it was seen, since it did happen. Its choices would not bring it back.
Finding unconfirmed(Finding finding, traces::Trace seen, const traces::Trace& fresh) {
  seen.failure = finding.failure;
  finding.failure.message += " (not reproducible: it did not come back on fresh processes";
  if (const std::optional<Divergence> divergence = find_divergence(seen, fresh, true)) {
    finding.failure.message +=
        fmt::format(R"(, which differ at step {}: first "{}", then "{}")", divergence->step,
                    divergence->expected, divergence->actual);
  }
  seen.failure->message = finding.failure.message += ')';
  finding.trace = std::move(seen);
  finding.confirmed = false;
  return finding;
}

// A cache that earlier sales have filled saves a call, and so moves a race. On fresh processes the
// same failure then needs other timings. Gives `passed` back if none is found.
traces::Trace retimed(Runner& runner, traces::Trace passed, const ShrinkOptions& options) {
  constexpr std::uint64_t most_attempts = 40;
  constexpr std::chrono::seconds longest(20);
  const auto start = std::chrono::steady_clock::now();
  const RunInputs inputs = inputs_of(passed);
  for (std::uint64_t attempt = 1; attempt <= most_attempts; ++attempt) {
    if (runner.target().replays_exactly() || std::chrono::steady_clock::now() - start > longest ||
        (options.on_progress && !options.on_progress(inputs)))
      break;
    sim::VariationChooser chooser(inputs.choices, {.timing = attempt % 2 == 0 ? 400U : 150U},
                                  attempt);
    traces::Trace other = runner.record(chooser, {.mode = inputs.mode, .cast = inputs.cast});
    if (other.failure) return other;
  }
  return passed;
}

Finding capture_run(const sim::Scenario& scenario, const SeededRun& run, Finding finding,
                    const std::optional<RunInputs>& around, const CaptureOptions& options,
                    const std::optional<traces::Trace>& seen = {}) {
  const std::string property = finding.failure.property;
  Runner runner(scenario, {&property, 1}, Judge::Stop::at_first_failure);
  const auto keep = [&](traces::Trace trace) {
    trace.seed = finding.seed;
    trace.reproduce = finding.reproduce;
    if (!options.folder.empty()) {
      finding.path = trace_path(scenario, around, trace, options);
      traces::write_trace(trace, finding.path);
    }
    finding.failure = *trace.failure;
    finding.trace = std::move(trace);
  };

  traces::Trace whole = runner.record(*run.chooser, run.options);
  if (!whole.failure && seen) {
    whole = retimed(runner, std::move(whole), options.shrinking);
    if (!whole.failure) return unconfirmed(std::move(finding), *seen, whole);
    finding.reproduce.clear();  // The seed alone does not fail.
  }
  if (!whole.failure) {
    finding.failure.message +=
        " (there is no trace: the same choices did not fail again, so the service is not "
        "deterministic)";
    return finding;
  }
  const auto buyers_before = finding.trace ? finding.trace->buyers_before_shrinking
                                           : static_cast<std::uint32_t>(whole.cast.size());
  const auto faults_before =
      finding.trace ? finding.trace->faults_before_shrinking : fault_count(whole);
  keep(std::move(whole));

  const RunInputs inputs = shrink(scenario, inputs_of(*finding.trace), property, options.shrinking);
  sim::ReplayChooser chooser(inputs.choices);
  traces::Trace shrunk = runner.record(chooser, {.mode = inputs.mode, .cast = inputs.cast});
  if (!shrunk.failure) shrunk = retimed(runner, std::move(shrunk), options.shrinking);
  shrunk.buyers_before_shrinking = buyers_before;
  shrunk.faults_before_shrinking = faults_before;
  if (!shrunk.failure) return finding;
  keep(shrunk);
  const auto& go_on = options.shrinking.on_progress;
  shrunk.failure->near_misses =
      near_misses(runner, shrunk, [&] { return !go_on || go_on(inputs); });
  keep(std::move(shrunk));
  return finding;
}

SeededRun replayed_run(const RunInputs& inputs) {
  return {std::make_unique<sim::ReplayChooser>(inputs.choices),
          {.mode = inputs.mode, .cast = inputs.cast}};
}

// A shrunk run may break a graver property than the original did: a seat held twice is sold twice
// once no buyer abandons it. If so, the graver violation is the one reported.
Finding with_gravest_failure(const sim::Scenario& scenario, const SweepOptions& sweep,
                             Finding finding, const CaptureOptions& options) {
  const RunInputs inputs = inputs_of(*finding.trace);
  const SeededRun run = replayed_run(inputs);
  Runner runner(scenario, sweep.properties, Judge::Stop::at_the_end);
  runner.run(*run.chooser, run.options);
  const std::vector<traces::Failure> failures = gravest_first(runner.judge().failures());
  if (failures.empty() || rank_of(failures.front().property) >= rank_of(finding.failure.property)) {
    return finding;
  }
  Finding graver = finding;
  graver.also.insert(graver.also.begin(), finding.failure);
  graver.failure = failures.front();
  graver = capture_run(scenario, replayed_run(inputs), std::move(graver), sweep.around, options);
  if (graver.path == finding.path && !finding.path.empty()) return finding;
  std::error_code ignored;
  std::filesystem::remove(finding.path, ignored);
  return graver;
}

}  // namespace

Finding capture(const sim::Scenario& scenario, const RunInputs& inputs,
                const traces::Failure& failure, const CaptureOptions& options) {
  return capture_run(scenario, replayed_run(inputs),
                     {.failure = failure, .reproduce = options.reproduce}, {}, options);
}

Finding capture(const sim::Scenario& scenario, const SweepOptions& sweep,
                const FailingSeed& failing, const CaptureOptions& options) {
  Finding finding{failing.failure, failing.also, failing.seed, options.reproduce};
  if (!failing.repeatable) return finding;
  finding = capture_run(scenario, seeded_run(scenario, failing.seed, sweep.around),
                        std::move(finding), sweep.around, options, failing.seen);
  if (sweep.keep_going || !finding.trace || !finding.confirmed) return finding;
  return with_gravest_failure(scenario, sweep, std::move(finding), options);
}

std::filesystem::path save_passing(const sim::Scenario& scenario, const SweepOptions& sweep,
                                   std::uint64_t seed, const CaptureOptions& options) {
  const SeededRun run = seeded_run(scenario, seed, sweep.around);
  // The sweep may have judged only some properties, so judge all before saving the trace.
  traces::Trace trace =
      Runner(scenario, {}, Judge::Stop::at_the_end).record(*run.chooser, run.options);
  trace.seed = seed;
  trace.reproduce = options.reproduce;
  std::filesystem::path path = trace_path(scenario, sweep.around, trace, options);
  traces::write_trace(trace, path);
  return path;
}

std::uint32_t fault_count(const traces::Trace& trace) {
  return static_cast<std::uint32_t>(
      std::ranges::count(trace.events, traces::Kind::fault, &traces::Event::kind));
}

}  // namespace lastseat::properties
