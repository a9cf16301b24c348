#include "properties/check/check.hpp"

#include <span>

#include <fmt/format.h>

#include "cli/commands/check_model.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/interrupt.hpp"
#include "cli/frame/options.hpp"
#include "cli/frame/progress.hpp"
#include "cli/results/report.hpp"
#include "traces/support/input.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

namespace exhaustive = properties::exhaustive;
using properties::CheckResult;
using properties::WiderSale;

std::vector<std::string> enabled_faults(const sim::Scenario& scenario) {
  std::vector<std::string> names;
  for (std::size_t fault = 0; fault < traces::fault_names.size(); ++fault) {
    if (scenario.faults.enabled[fault]) names.emplace_back(traces::fault_names.at(fault));
  }
  return names;
}

std::string names_note(std::string_view label, const properties::Coverage::Counts& counts) {
  std::vector<std::string> names;
  for (const auto& [name, count] : counts) names.push_back(name);
  return note(label, names);
}

exhaustive::Budget budget_of(const sim::Scenario& scenario) {
  return {scenario.faults.enabled.any() ? scenario.check.max_faults : 0, scenario.check.detours};
}

std::string size_of(const WiderSale& sale) {
  const sim::Scenario& scenario = sale.scenario;
  return fmt::format("{}, {}{}{} and {}, with up to {}",
                     traces::count_of(scenario.check.buyers, "buyer"),
                     traces::count_of(scenario.check.seats, "seat"), sale.what.empty() ? "" : " ",
                     sale.what, traces::count_of(scenario.cluster.instances, "instance"),
                     properties::in_words(budget_of(scenario)));
}

boost::json::array array_of(const std::vector<std::string>& texts) {
  return boost::json::array(texts.begin(), texts.end());
}

boost::json::object bounds_json(const sim::Scenario& scenario) {
  return {
      {"buyers", scenario.check.buyers},         {"seats", scenario.check.seats},
      {"instances", scenario.cluster.instances}, {"max_faults", budget_of(scenario).faults},
      {"detours", scenario.check.detours},       {"faults", array_of(enabled_faults(scenario))}};
}

// `sales` are those that were begun, the scenario's own first. Only the last can be unfinished.
void describe_check(Report& report, std::span<const WiderSale> sales, const CheckResult& result) {
  const bool complete = result.end == CheckResult::End::complete;
  report.covered =
      complete ? "every run of " + size_of(sales.front()) : "some runs of " + size_of(sales.back());
  report.notes = note("explored", {{traces::count_of(result.counts.executions, "execution"),
                                    traces::count_of(result.counts.states, "state"),
                                    traces::count_of(result.outcomes.size(), "outcome")}});
  boost::json::array wider_json;
  for (const WiderSale& sale : complete ? sales.subspan(1) : sales.first(sales.size() - 1))
    report.notes += note("also covered", {{size_of(sale)}});
  for (const WiderSale& sale : sales.subspan(1)) wider_json.push_back(bounds_json(sale.scenario));
  std::vector<std::string> finished;
  boost::json::array finished_json;
  for (const exhaustive::Budget& done : result.finished) {
    finished.push_back(properties::in_words(done));
    finished_json.push_back(
        boost::json::object{{"max_faults", done.faults}, {"detours", done.detours}});
  }
  if (!complete)
    report.notes +=
        note("finished", finished.empty() ? std::vector<std::string>{"no bounds"} : finished);
  if (result.counterexamples.empty()) {
    report.notes += names_note("faults fired", result.coverage.faults_fired) +
                    names_note("reached", result.coverage.reached);
    std::string_view label = "assuming";
    for (const std::string& assumption : properties::check_assumptions()) {
      report.notes += note(std::exchange(label, ""), {{assumption}});
    }
  }
  report.details = {{"complete", complete},
                    {"bounds", bounds_json(sales.front().scenario)},
                    {"wider_bounds", std::move(wider_json)},
                    {"finished", std::move(finished_json)},
                    {"assumptions", array_of(properties::check_assumptions())},
                    {"executions", result.counts.executions},
                    {"states", result.counts.states},
                    {"outcomes", result.outcomes.size()}};
}

CheckResult check_with_progress(const sim::Scenario& scenario, properties::CheckOptions options) {
  Progress progress;
  options.on_progress = [&](const exhaustive::Budget& budget,
                            const exhaustive::SearchCounts& counts) {
    progress.update([&] {
      return fmt::format("{}: {}; {}, {}", scenario.name, properties::in_words(budget),
                         traces::count_of(counts.executions, "execution"),
                         traces::count_of(counts.states, "state"));
    });
    return !interrupted();
  };
  return properties::check(scenario, options);
}

ExitCode check_code(const Arguments& arguments) {
  if (arguments.has("--model")) return check_model(arguments);
  properties::CheckOptions options{.properties = properties_from(arguments),
                                   .jobs = jobs_from(arguments),
                                   .reduce = !arguments.has("--no-reduction"),
                                   .keep_going = arguments.has("--keep-going"),
                                   .time = arguments.duration("--time")};
  if (const auto megabytes = arguments.number("--memory", 1, 1 << 30))
    options.memory_bytes = *megabytes << 20;
  const sim::Scenario scenario = scenario_from(arguments);
  if (scenario.service) {
    throw traces::BadInput(arguments.text("SCENARIO").value_or(scenario.name), 0,
                           "check can explore only a linked design, and this scenario has a "
                           "[service]; use `lastseat run`");
  }
  catch_interrupts();
  Report report{
      .command = "check", .scenario = scenario.name, .folder = out_folder_from(arguments)};
  report.outcome.judged = properties::properties_judged(options.properties);
  std::vector<WiderSale> sales = {{"", scenario}};
  describe_check(report, sales, {.end = CheckResult::End::interrupted});
  announce(report, arguments);

  const auto start = std::chrono::steady_clock::now();
  CheckResult result = check_with_progress(scenario, options);
  // Another design may take far longer in a wider sale, so it gets only the bounds that it names.
  const bool widens = !arguments.has("SCENARIO") && !arguments.has("--set");
  for (WiderSale& wider : widens ? properties::wider_sales(scenario) : std::vector<WiderSale>()) {
    if (result.end != CheckResult::End::complete || !result.counterexamples.empty()) break;
    if (const auto time = arguments.duration("--time"))
      options.time =
          *time - std::chrono::ceil<sim::Duration>(std::chrono::steady_clock::now() - start);
    result.go_on_with(check_with_progress(sales.emplace_back(std::move(wider)).scenario, options));
  }
  report.outcome = properties::outcome_of(scenario, options, result);
  for (const exhaustive::Counterexample& found : result.counterexamples) {
    if (!options.keep_going && !report.outcome.findings.empty()) {
      report.outcome.findings.front().also.push_back(found.failure);
      continue;
    }
    const std::string again = command_line("check", arguments, {found.failure.property});
    report.outcome.findings.push_back(
        properties::capture(sales.back().scenario, found, capture_options(arguments, again)));
  }
  describe_check(report, sales, result);
  return deliver(report, arguments);
}

}  // namespace

Command check_command() {
  return {"check",
          "Explore every behaviour of the real code within the [check] bounds",
          {scenario_option,
           model_option,
           time_option,
           {"--memory", "MB", "Stop at about this much memory; half of the machine's by default"},
           jobs_option,
           faults_option,
           set_option,
           property_option,
           expect_option,
           {"--keep-going", "", "Finish the search, and report each broken property once"},
           {"--no-reduction", "", "Also try each order of steps that commute"},
           out_option,
           json_option,
           junit_option},
          R"(  lastseat check
  lastseat check late-payment-confirms
  lastseat check redis --faults pause,redis-loss --set check.max_faults=2 --time 10m
  lastseat check --model --set check.buyers=4 --set check.seats=2)",
          check_code};
}

}  // namespace lastseat::cli
