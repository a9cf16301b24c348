#include "properties/sweep/series.hpp"

#include "properties/sweep/runner.hpp"
#include "sim/choosers/plain_chooser.hpp"

namespace lastseat::properties {

Outcome run_series(const sim::Scenario& scenario, sim::Target& target,
                   std::span<const std::string> judged, const SeriesOptions& options) {
  Outcome outcome{.judged = {judged.begin(), judged.end()}};
  Runner runner(scenario, target, judged,
                options.keep_going ? Judge::Stop::at_the_end : Judge::Stop::at_first_failure);
  for (std::size_t run = 0; run < options.runs && !outcome.unfinished; ++run) {
    sim::PlainChooser chooser(traces::hash_of(options.seed, run));
    traces::Trace trace = runner.record(chooser, {});
    runner.add_coverage_to(outcome.coverage);
    outcome.unfinished = (trace.failure && !options.keep_going) || trace.events.empty() ||
                         trace.events.back().kind != traces::Kind::drained;
    options.on_run(trace, outcome.unfinished || run + 1 == options.runs);
    const std::vector<traces::Failure> failures = gravest_first(runner.judge().failures());
    for (const traces::Failure& failure : failures) {
      if (outcome.failure_of(failure.property) != nullptr) continue;
      trace.failure = failure;
      Finding& finding = outcome.findings.emplace_back(Finding{.failure = failure, .trace = trace});
      if (!options.keep_going) finding.also = {failures.begin() + 1, failures.end()};
    }
  }
  outcome.doubt = outcome.unfinished
                      ? "the sale was cut short"
                      : doubt_about(outcome.coverage, judged, terms_of(scenario).buyers_pay);
  return outcome;
}

}  // namespace lastseat::properties
