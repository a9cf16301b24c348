#include <algorithm>
#include <chrono>
#include <ctime>
#include <sstream>

#include <benchmark/benchmark.h>

#include "properties/sweep/sweep.hpp"
#include "sim/scenarios/load.hpp"
#include "tests/bench/peak_memory.hpp"
#include "tests/shell.hpp"

namespace lastseat::properties {
namespace {

// A whole sweep of `default`: every fault, every property and the determinism sample.
void sweep_default(benchmark::State& state) {
  const sim::Scenario scenario = sim::load_scenario("default");
  const SweepOptions options{.seeds = {1, static_cast<std::uint64_t>(state.range(0))}, .jobs = 1};
  reset_peak_memory();
  SweepResult result;
  for ([[maybe_unused]] auto iteration : state) result = sweep(scenario, options);
  if (!result.failures.empty()) return state.SkipWithError("the sweep found a failure");

  const auto per_second = [](std::uint64_t count) {
    return benchmark::Counter(static_cast<double>(count), benchmark::Counter::kIsRate);
  };
  state.counters["runs"] = per_second(result.totals.runs);
  state.counters["statements"] = per_second(result.totals.statements);
  state.counters["peak_kB"] = peak_memory_kb();
}

// Rates per CPU second, and memory against the number of seeds.
BENCHMARK(sweep_default)
    ->ArgName("seeds")
    ->Arg(2'000)
    ->Arg(20'000)
    ->MeasureProcessCPUTime()
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

// The two take turns, and each is credited with its best rate on the wall.
void sweep_on_two_jobs(benchmark::State& state) {
  constexpr std::uint64_t seeds_each = 3'000;
  const sim::Scenario scenario = sim::load_scenario("default");
  const auto runs_per_second = [&](unsigned jobs) {
    const auto start = std::chrono::steady_clock::now();
    const SweepResult result = sweep(scenario, {.seeds = {1, jobs * seeds_each}, .jobs = jobs});
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    return static_cast<double>(result.totals.runs) / took.count();
  };
  double one = 0;
  double two = 0;
  for ([[maybe_unused]] auto round : state) {
    one = std::max(one, runs_per_second(1));
    two = std::max(two, runs_per_second(2));
  }
  state.counters["one_job"] = one;
  state.counters["two_jobs"] = two;
  state.counters["times_faster"] = two / one;
}

BENCHMARK(sweep_on_two_jobs)->Iterations(5)->Unit(benchmark::kSecond);

// The two take turns, and each is credited with its best rate. Run from the project's root.
void sweep_beside_postgres(benchmark::State& state) {
  const sim::Scenario scenario = sim::load_scenario("default");
  double ours = 0;
  double theirs = 0;
  for ([[maybe_unused]] auto round : state) {
    const std::clock_t start = std::clock();
    const SweepResult result = sweep(scenario, {.seeds = {1, 5'000}, .jobs = 1});
    ours = std::max(ours, static_cast<double>(result.totals.statements) * CLOCKS_PER_SEC /
                              static_cast<double>(std::clock() - start));

    std::istringstream report(output_of("tests/live/servers with postgres tests/bench/pgbench"));
    double statements = 0;
    double cpu_seconds = 0;
    if (!(report >> statements >> cpu_seconds)) return state.SkipWithError(report.str().c_str());
    theirs = std::max(theirs, statements / cpu_seconds);
  }
  state.counters["lastseat_statements"] = ours;
  state.counters["postgres_statements"] = theirs;
  state.counters["times_faster"] = ours / theirs;
}

BENCHMARK(sweep_beside_postgres)->Iterations(3)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace lastseat::properties
