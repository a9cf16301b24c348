#include <ctime>

#include <benchmark/benchmark.h>

#include "properties/check/check.hpp"
#include "sim/scenarios/load.hpp"

namespace lastseat::properties {
namespace {

// The same search of `default` twice: as `lastseat` runs it, and as a program on the library does.
void check_restoring_beside_replaying(benchmark::State& state) {
  const sim::Scenario scenario = within_bounds(sim::load_scenario("default"));
  const auto cpu_seconds = [&](bool rewind) {
    const std::clock_t start = std::clock();
    const exhaustive::SearchResult result =
        exhaustive::search(scenario, {.bounds = {1, 1}, .jobs = 2, .rewind = rewind});
    if (result.end != exhaustive::SearchResult::End::complete)
      state.SkipWithError("the search did not finish");
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  for ([[maybe_unused]] auto iteration : state) {
    const double restoring = state.counters["restoring_cpu_s"] = cpu_seconds(true);
    const double replaying = state.counters["replaying_cpu_s"] = cpu_seconds(false);
    state.counters["times_faster"] = replaying / restoring;
  }
}

BENCHMARK(check_restoring_beside_replaying)->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace lastseat::properties
