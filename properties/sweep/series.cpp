#include "properties/sweep/series.hpp"

#include "properties/sweep/runner.hpp"
#include "sim/choosers/plain_chooser.hpp"

namespace lastseat::properties {

Outcome run_series(const sim::Scenario& scenario, sim::Target& target,
                   std::span<const std::string> judged, std::uint64_t seed, std::size_t runs,
                   const std::function<void(const traces::Trace&)>& on_run) {
  Outcome outcome{.judged = {judged.begin(), judged.end()}};
  Runner runner(scenario, target, judged, Judge::Stop::at_first_failure);
  for (std::size_t run = 0; run < runs && !outcome.unfinished; ++run) {
    sim::PlainChooser chooser(traces::hash_of(seed, run));
    const traces::Trace trace = runner.record(chooser, {});
    runner.add_coverage_to(outcome.coverage);
    on_run(trace);
    if (trace.failure) {
      const std::vector<traces::Failure> failures = gravest_first(runner.judge().failures());
      outcome.findings.push_back({.failure = failures.front(),
                                  .also = {failures.begin() + 1, failures.end()},
                                  .trace = trace});
    }
    outcome.unfinished =
        trace.failure || trace.events.empty() || trace.events.back().kind != traces::Kind::drained;
  }
  outcome.doubt = outcome.unfinished
                      ? "the sale was cut short"
                      : doubt_about(outcome.coverage, judged, terms_of(scenario).buyers_pay);
  return outcome;
}

}  // namespace lastseat::properties
