#include "tests/properties/generators/check_cases.hpp"

#include <cstdlib>
#include <memory>
#include <sstream>

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include "properties/sweep/runner.hpp"
#include "properties/sweep/seeds.hpp"
#include "sim/choosers/replay_chooser.hpp"
#include "traces/story.hpp"

namespace lastseat::properties {
namespace {

SeededRun run_of(const TestCase& test_case) {
  if (test_case.seed) return seeded_run(test_case.scenario, *test_case.seed);
  return {std::make_unique<sim::ReplayChooser>(sim::choices_for(test_case.turns))};
}

// The failing run, with its choices, if the case fails.
std::optional<traces::Trace> try_case(const TestCase& test_case, Coverage& coverage) {
  std::optional<Runner> runner;
  try {
    runner.emplace(test_case.scenario, std::span<const std::string>(), Judge::Stop::at_the_end);
  } catch (const impl::BadDesign& refusal) {
    RC_DISCARD(refusal.what());
  }
  const SeededRun run = run_of(test_case);
  runner->run(*run.chooser, run.options);
  runner->judge().add_coverage_to(coverage);
  if (runner->judge().failures().empty()) return std::nullopt;
  const SeededRun again = run_of(test_case);
  return runner->record(*again.chooser, again.options);
}

rc::detail::TestParams parameters_for(const CaseOptions& options) {
  if (std::getenv("RC_PARAMS") != nullptr) return rc::detail::configuration().testParams;
  rc::detail::TestParams parameters;
  parameters.seed = options.seed;
  parameters.maxSuccess = options.cases;
  return parameters;
}

}  // namespace

CaseResult check_cases(const rc::Gen<TestCase>& cases, const CaseOptions& options) {
  CaseResult result;
  sim::Scenario scenario;
  std::optional<traces::Trace> failing;  // The last to fail is the smallest.
  const auto property = [&] {
    const TestCase test_case = *cases;
    std::optional<traces::Trace> trace = try_case(test_case, result.coverage);
    if (!trace) return;
    if (!trace->failure) RC_FAIL("the same case failed once and then passed");
    scenario = test_case.scenario;
    failing = std::move(trace);
    RC_FAIL(failing->failure->property);
  };
  rc::detail::TestListenerAdapter silence;
  const rc::detail::TestResult outcome = rc::detail::checkProperty(
      rc::detail::toProperty(property), {}, parameters_for(options), silence, {});

  result.passed = outcome.is<rc::detail::SuccessResult>();
  std::ostringstream report;
  rc::detail::printResultMessage(outcome, report);
  if (failing) {
    result.finding = capture(scenario, inputs_of(*failing), *failing->failure, {options.folder});
    if (const auto& trace = result.finding->trace) {
      report << "\n\n" << traces::tell_story(*trace, {.path = result.finding->path.string()});
    }
  }
  result.report = report.str();
  return result;
}

}  // namespace lastseat::properties
