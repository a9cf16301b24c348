#include <algorithm>
#include <vector>

#include <benchmark/benchmark.h>

#include "properties/search/sweep.hpp"
#include "sim/scenarios/load.hpp"

namespace lastseat::properties {
namespace {

constexpr std::uint64_t starts = 20;
constexpr std::uint64_t seeds_per_start = 10'000;

// How many seeds it takes to break what a flawed scenario is expected to break.
void seeds_to_failure(benchmark::State& state, const sim::Scenario& scenario) {
  std::vector<std::uint64_t> seeds;
  for ([[maybe_unused]] auto iteration : state) {
    const SweepResult result =
        sweep(scenario, {.seeds = {1 + seeds.size() * seeds_per_start, seeds_per_start},
                         .properties = {scenario.expect.front()},
                         .jobs = 1});
    if (result.failures.empty()) {
      state.SkipWithError("a start found nothing");
      break;
    }
    seeds.push_back(result.totals.runs);
  }
  if (seeds.size() < starts) return;
  std::ranges::sort(seeds);
  state.counters["median"] = static_cast<double>(seeds[starts / 2 - 1] + seeds[starts / 2]) / 2;
  state.counters["worst"] = static_cast<double>(seeds.back());
}

[[maybe_unused]] const bool flawed_scenarios_registered = [] {
  for (const std::string& name : sim::builtin_scenarios()) {
    const sim::Scenario scenario = sim::load_scenario(name);
    if (scenario.expect.empty()) continue;
    benchmark::RegisterBenchmark(("seeds_to_failure/" + name).c_str(), seeds_to_failure, scenario)
        ->Iterations(starts)
        ->MeasureProcessCPUTime()
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}();

}  // namespace
}  // namespace lastseat::properties
