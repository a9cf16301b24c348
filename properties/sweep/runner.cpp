#include "properties/sweep/runner.hpp"

#include <algorithm>

#include "properties/sweep/run_inputs.hpp"
#include "properties/sweep/version.hpp"
#include "properties/tally.hpp"
#include "sim/choosers/recording_chooser.hpp"
#include "sim/scenarios/load.hpp"
#include "sim/targets.hpp"

namespace lastseat::properties {
namespace {

class WatchedJudge final : public traces::EventSink {
 public:
  WatchedJudge(Judge& judge, const Runner::Watcher& watcher) : judge_(judge), watcher_(watcher) {}

  void begin(const traces::Terms& terms) override { judge_.begin(terms); }

  bool observe(const traces::Event& event) override {
    const bool go_on = judge_.observe(event);
    return (!watcher_ || watcher_(event)) && go_on;
  }

 private:
  Judge& judge_;
  const Runner::Watcher& watcher_;
};

}  // namespace

Runner::Runner(const sim::Scenario& scenario, std::span<const std::string> properties,
               Judge::Stop stop)
    : scenario_(scenario),
      own_target_(sim::make_target(scenario)),
      target_(*own_target_),
      judge_(terms_of(scenario), properties, stop) {}

Runner::Runner(const sim::Scenario& scenario, sim::Target& target,
               std::span<const std::string> properties, Judge::Stop stop)
    : scenario_(scenario), target_(target), judge_(terms_of(scenario), properties, stop) {}

sim::RunSummary Runner::run(sim::Chooser& chooser, const sim::RunOptions& options,
                            const Watcher& watcher) {
  WatchedJudge sink(judge_, watcher);
  const sim::RunSummary summary = target_.run(chooser, sink, options);
  parts_used_ = summary.parts_used;
  return summary;
}

void Runner::add_coverage_to(Coverage& coverage) const {
  judge_.add_coverage_to(coverage);
  count_parts(coverage, target_.chosen_parts(), parts_used_);
}

traces::Trace Runner::record(sim::Chooser& chooser, sim::RunOptions options,
                             const Watcher& watcher) {
  traces::Trace trace{.scenario_name = scenario_.name,
                      .scenario = sim::to_toml(scenario_),
                      .mode = options.mode,
                      .cast = options.cast.value_or(whole_cast(scenario_.buyers.count)),
                      .version = std::string(version()),
                      .revision = std::string(revision()),
                      .summary = scenario_.summary};
  options.describe = true;
  sim::RecordingChooser recorder(chooser);
  const Watcher keeper = [&](const traces::Event& event) {
    trace.events.push_back(event);
    return !watcher || watcher(event);
  };
  trace.digest = run(recorder, options, keeper).digest;
  trace.terms = judge_.terms();
  trace.choices = recorder.take_choices();
  if (!judge_.failures().empty()) trace.failure = gravest_first(judge_.failures()).front();
  return trace;
}

std::size_t rank_of(std::string_view property) {
  const auto& all = all_properties();
  return static_cast<std::size_t>(std::ranges::find(all, property, &PropertyInfo::name) -
                                  all.begin());
}

std::vector<traces::Failure> gravest_first(std::vector<traces::Failure> failures) {
  std::ranges::sort(failures, {},
                    [](const traces::Failure& failure) { return rank_of(failure.property); });
  return failures;
}

const traces::Failure* find_failure(std::span<const traces::Failure> failures,
                                    std::string_view property) {
  const auto found = std::ranges::find(failures, property, &traces::Failure::property);
  return found == failures.end() ? nullptr : &*found;
}

}  // namespace lastseat::properties
