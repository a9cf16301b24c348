#include "cli/commands/check_model.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cli/frame/interrupt.hpp"
#include "cli/frame/options.hpp"
#include "cli/frame/progress.hpp"
#include "cli/results/report.hpp"
#include "model/spec/breadth_first.hpp"
#include "model/spec/invariants.hpp"
#include "properties/tally.hpp"
#include "traces/support/input.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

constexpr std::uint64_t model_memory_limit = std::uint64_t{4} << 30;

model::Rules model_rules_of(const sim::Scenario& scenario) {
  return {.buyers = scenario.check.buyers,
          .orders_each = scenario.buyers.orders,
          .seats = scenario.check.seats,
          .max_group = scenario.buyers.max_group,
          .limit = scenario.sale.limit,
          .counted = scenario.sale.stock == sim::Scenario::Sale::Stock::counted,
          .cancellation = scenario.sale.cancelled,
          .ticket_refunds = scenario.sale.ticket_refunds};
}

std::vector<std::string> invariants_from(const Arguments& arguments) {
  const std::vector<std::string> known(model::invariant_names.begin(),
                                       model::invariant_names.end());
  const std::vector<std::string> named = properties_from(arguments);
  for (const std::string& name : named) {
    if (std::ranges::find(known, name) != known.end()) continue;
    throw traces::BadInput("--model", 0,
                           fmt::format("the specification's states cannot show {}{}", name,
                                       traces::suggest("", known)));
  }
  return properties::properties_judged(named.empty() ? known : named);
}

void state_model_bounds(Report& report, const model::Rules& rules) {
  report.details["bounds"] = {{"buyers", rules.buyers},
                              {"seats", rules.seats},
                              {"orders", rules.orders_each},
                              {"max_group", rules.max_group},
                              {"limit", rules.limit},
                              {"counted", rules.counted},
                              {"cancelled", rules.cancellation},
                              {"ticket_refunds", rules.ticket_refunds}};
  std::vector<std::string> bounds{traces::count_of(rules.buyers, "buyer"),
                                  traces::count_of(rules.seats, rules.counted ? "unit" : "seat"),
                                  traces::count_of(rules.orders_each, "order") + " each"};
  if (rules.max_group > 1) bounds.push_back(fmt::format("groups of up to {}", rules.max_group));
  if (rules.limit > 0) bounds.push_back(fmt::format("a limit of {}", rules.limit));
  if (rules.cancellation) bounds.emplace_back("a cancellation");
  if (rules.ticket_refunds) bounds.emplace_back("ticket refunds");
  report.notes =
      note("bounds", bounds) +
      note("assumes", {{"a hold may expire at any moment", "the service's code is not run"}});
}

// Says in `doubt` why the search stopped early, if it did.
model::Exploration explore_within_limits(const model::Specification& specification,
                                         const Arguments& arguments, std::string& doubt) {
  const auto time = arguments.duration("--time");
  Progress progress;
  const auto go_on = [&](const model::Exploration& so_far) {
    progress.update([&] {
      return fmt::format("{}, depth {}", traces::count_of(so_far.states, "state"), so_far.depth);
    });
    if (interrupted()) {
      doubt = "the search was interrupted";
    } else if (time && std::chrono::duration<double>(progress.seconds()) >= *time) {
      doubt = "the search ran out of time";
    } else if (so_far.states * model::peak_bytes_per_state > model_memory_limit) {
      doubt = "the search reached its limit of 4 GB of memory";
    }
    return doubt.empty();
  };
  return model::explore(specification, {.go_on = go_on});
}

void report_exploration(Report& report, const model::Specification& specification,
                        const model::Exploration& exploration) {
  properties::Outcome& outcome = report.outcome;
  for (const properties::PropertyInfo& property : properties::all_properties()) {
    const std::string& name = property.name;
    if (std::ranges::count(outcome.judged, name) == 0) continue;
    if (!model::applies(name, specification.rules())) continue;
    properties::add_count(outcome.coverage.judged, name,
                          property.eventual ? exploration.resting_states : exploration.states);
  }
  outcome.coverage.exercised = outcome.coverage.judged;
  outcome.unfinished = !outcome.doubt.empty();
  if (outcome.doubt.empty() && outcome.coverage.exercised.empty()) {
    outcome.doubt = "no sale within these bounds could break what was asked for";
  }
  if (const auto& found = exploration.counterexample) {
    std::vector<std::string> steps;
    steps.reserve(found->commands.size());
    for (const model::Command command : found->commands)
      steps.push_back(specification.describe(command));
    outcome.findings.push_back({{found->property, fmt::to_string(fmt::join(steps, "; "))}});
    outcome.doubt = "the search stopped at a failure";
  }
  const std::string states = traces::count_of(exploration.states, "state");
  report.covered =
      exploration.complete
          ? fmt::format("all {} of the specification", states)
          : fmt::format(
                "{} of the specification, with all that {} can reach", states,
                traces::count_of(exploration.depth > 0 ? exploration.depth - 1 : 0, "step"));
  report.details["complete"] = exploration.complete;
  report.details["states"] = exploration.states;
  report.details["executions"] = 0;
  report.details["outcomes"] = exploration.resting_states;
  report.details["transitions"] = exploration.transitions;
  report.details["depth"] = exploration.depth;
}

}  // namespace

ExitCode check_model(const Arguments& arguments) {
  for (const char* other : {"--faults", "--no-reduction"})
    arguments.refuse_together("--model", other);
  const sim::Scenario scenario = scenario_from(arguments);
  const model::Rules rules = model_rules_of(scenario);
  Report report{.command = "check",
                .scenario = scenario.name,
                .outcome = {.judged = invariants_from(arguments)},
                .details = {{"model", true}},
                .folder = out_folder_from(arguments)};
  state_model_bounds(report, rules);
  try {
    const model::Specification specification(rules);
    announce(report, arguments);
    catch_interrupts();
    report_exploration(report, specification,
                       explore_within_limits(specification, arguments, report.outcome.doubt));
  } catch (const std::invalid_argument& error) {
    throw traces::BadInput("[check]", 0, error.what());
  }
  return deliver(report, arguments);
}

}  // namespace lastseat::cli
