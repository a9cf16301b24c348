// How fast the example shops run in lockstep, once their processes are warm.
#include <chrono>
#include <string>

#include <benchmark/benchmark.h>

#include "properties/sweep/runner.hpp"
#include "properties/sweep/sweep.hpp"
#include "sim/scenarios/load.hpp"

namespace lastseat::bench {
namespace {

sim::Scenario mended_shop(const std::string& language) {
  return sim::load_scenario("docs/examples/lockstep/" + language + "/mended.toml");
}

// One core, and every fault, so restarts count too.
void lockstep_steps(benchmark::State& state, const std::string& language) {
  const sim::Scenario scenario = mended_shop(language);
  properties::Runner runner(scenario, {}, properties::Judge::Stop::at_the_end);
  std::uint64_t seed = 0;
  const auto run_next = [&] {
    return runner.run(*properties::seeded_run(scenario, ++seed, {}).chooser, {}).steps;
  };
  run_next();
  double steps = 0;
  for ([[maybe_unused]] const auto iteration : state) steps += static_cast<double>(run_next());
  state.counters["steps"] = benchmark::Counter(steps, benchmark::Counter::kIsRate);
  state.counters["sales"] =
      benchmark::Counter(static_cast<double>(state.iterations()), benchmark::Counter::kIsRate);
}

BENCHMARK_CAPTURE(lockstep_steps, node, "node")->Iterations(100)->UseRealTime();
BENCHMARK_CAPTURE(lockstep_steps, django, "django")->Iterations(100)->UseRealTime();
BENCHMARK_CAPTURE(lockstep_steps, java, "java")->Iterations(100)->UseRealTime();
BENCHMARK_CAPTURE(lockstep_steps, go, "go")->Iterations(100)->UseRealTime();

// A plain `lastseat run` on two cores, set-up included.
void lockstep_sweep(benchmark::State& state) {
  double sales = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    const properties::SweepOptions options{.jobs = 2, .time = std::chrono::minutes(1)};
    sales += static_cast<double>(properties::sweep(mended_shop("node"), options).totals.runs);
  }
  state.counters["sales"] = benchmark::Counter(sales, benchmark::Counter::kIsRate);
}

BENCHMARK(lockstep_sweep)->Iterations(1)->UseRealTime();

}  // namespace
}  // namespace lastseat::bench
