#include "properties/sweep/replay.hpp"

#include <algorithm>

#include "properties/sweep/runner.hpp"
#include "sim/choosers/replay_chooser.hpp"
#include "sim/scenarios/load.hpp"

namespace lastseat::properties {
namespace {

std::vector<std::string> unfired_faults(const traces::Trace& recording, const traces::Trace& run) {
  std::vector<std::string> unfired;
  for (const traces::Choice& choice : recording.choices) {
    if (choice.nature != traces::Nature::fault) continue;
    if (std::ranges::count(run.choices, choice.name, &traces::Choice::name) == 0) {
      unfired.push_back(choice.topic);
    }
  }
  return unfired;
}

// Transaction control is sent from the port's own coroutine, so no part is on the stack for it.
bool is_made_by_a_part(const traces::Event& event) {
  return event.call != 0 && event.text != "BEGIN" && event.text != "COMMIT" &&
         event.text != "ROLLBACK";
}

}  // namespace

Replay replay(const traces::Trace& recording, const sim::Scenario& scenario,
              const ReplayOptions& options) {
  const RunInputs inputs = inputs_for(recording, scenario);
  const std::string recorded = recording.failure ? recording.failure->property : "";
  Runner runner(scenario, options.properties, Judge::Stop::at_the_end);
  const auto not_failed_again = [&](const traces::Event&) {
    return !find_failure(runner.judge().failures(), recorded);
  };
  sim::ReplayChooser chooser(inputs.choices);

  Replay result;
  result.run = runner.record(chooser,
                             {.mode = inputs.mode,
                              .cast = inputs.cast,
                              .break_at_call = options.break_at_call,
                              .on_break = options.on_break},
                             not_failed_again);
  result.failures = runner.judge().failures();
  std::ranges::sort(result.failures, {}, [&](const traces::Failure& failure) {
    return std::pair(failure.property != recorded, rank_of(failure.property));
  });
  if (!result.failures.empty()) result.run.failure = result.failures.front();
  result.divergence = find_divergence(recording, result.run, !runner.target().replays_exactly());
  result.unfired_faults = unfired_faults(recording, result.run);
  result.ran_to_the_end =
      !result.run.events.empty() && result.run.events.back().kind == traces::Kind::drained;
  runner.add_coverage_to(result.coverage);
  if (!result.divergence && find_failure(result.failures, recorded)) {
    result.run.seed = recording.seed;
    result.run.reproduce = recording.reproduce;
    result.run.buyers_before_shrinking = recording.buyers_before_shrinking;
    result.run.faults_before_shrinking = recording.faults_before_shrinking;
  }
  return result;
}

std::optional<std::size_t> call_behind(const traces::Trace& trace, std::size_t index) {
  const traces::Event& step = trace.events.at(index);
  if (is_made_by_a_part(step)) return index;
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < trace.events.size() && !(found && i > index); ++i) {
    const traces::Event& event = trace.events[i];
    if (is_made_by_a_part(event) && step.task != 0 && event.task == step.task) found = i;
  }
  return found;
}

std::optional<std::uint64_t> message_behind(const traces::Trace& trace, std::size_t index) {
  const traces::Event& step = trace.events.at(index);
  for (std::size_t i = index + 1; step.task != 0 && i-- > 0;) {
    const traces::Event& event = trace.events[i];
    if (event.task != step.task) continue;
    if (event.kind == traces::Kind::asked || event.kind == traces::Kind::webhook_sent)
      return event.task;
    if (event.call != 0 && event.call != step.call) return event.call;
  }
  return std::nullopt;
}

sim::Scenario scenario_of(const traces::Trace& trace, std::string_view source) {
  return sim::parse_scenario(trace.scenario, trace.scenario_name,
                             std::string(source) + " (its scenario)");
}

RunInputs inputs_for(const traces::Trace& recording, const sim::Scenario& scenario) {
  RunInputs inputs = inputs_of(recording);
  std::erase_if(inputs.cast, [&](std::uint32_t buyer) { return buyer > scenario.buyers.count; });
  return inputs;
}

}  // namespace lastseat::properties
