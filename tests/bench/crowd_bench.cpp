#include <cstdint>
#include <ctime>
#include <initializer_list>
#include <string>

#include <benchmark/benchmark.h>

#include "properties/sweep/sweep.hpp"
#include "sim/scenarios/load.hpp"
#include "tests/bench/peak_memory.hpp"

namespace lastseat::properties {
namespace {

SweepResult first_seed_of(const std::string& name, std::initializer_list<std::string> settings) {
  sim::Scenario scenario = sim::load_scenario(name);
  for (const std::string& setting : settings) sim::set_key(scenario, setting);
  return sweep(scenario, {.seeds = {1, 1}, .jobs = 1});
}

struct SaleCost {
  double cpu_seconds = 0;
  double peak_mb = 0;
  bool sold_out = false;
};

SaleCost cost_of_flash_sale(std::uint32_t buyers) {
  reset_peak_memory();
  const std::clock_t start = std::clock();
  const SweepResult result =
      first_seed_of("flash-sale", {"sale.seats=1000", "buyers.count=" + std::to_string(buyers)});
  return {static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC, peak_memory_kb() / 1024,
          result.failures.empty() && result.totals.coverage.tickets == 1000};
}

// Every fault and every property, so each sale is run twice: `deterministic` compares the two.
void flash_sale(benchmark::State& state) {
  SaleCost small;
  SaleCost large;
  for ([[maybe_unused]] auto iteration : state) {
    small = cost_of_flash_sale(100'000);
    large = cost_of_flash_sale(1'000'000);
  }
  if (!small.sold_out || !large.sold_out) return state.SkipWithError("a sale failed");
  state.counters["cpu_s_100k"] = small.cpu_seconds;
  state.counters["cpu_s_1M"] = large.cpu_seconds;
  state.counters["cpu_ratio"] = large.cpu_seconds / small.cpu_seconds;
  state.counters["MB_100k"] = small.peak_mb;
  state.counters["MB_1M"] = large.peak_mb;
  state.counters["MB_ratio"] = large.peak_mb / small.peak_mb;
}

BENCHMARK(flash_sale)->MeasureProcessCPUTime()->Iterations(1)->Unit(benchmark::kSecond);

// For twenty seconds buyers ask for one seat, and give up after a second. A refusal costs one
// statement, and the database can run 500 a second. The counters are in simulated time.
void goodput(benchmark::State& state) {
  constexpr std::int64_t capacity = 500;
  const std::int64_t rate = capacity * state.range(0) / 100;
  SweepResult result;
  for ([[maybe_unused]] auto iteration : state) {
    result = first_seed_of(
        "hot-seat",
        {"cluster.database_cores=1", "cluster.statement_time=2ms", "buyers.patience=1s",
         "buyers.rate=" + std::to_string(rate), "buyers.count=" + std::to_string(20 * rate),
         state.range(1) != 0 ? "design.shedding=early" : "design.shedding=none"});
  }
  if (!result.failures.empty()) return state.SkipWithError("the run broke a property");
  const Load& load = result.totals.coverage.load;
  state.counters["offered"] = load.offered_per_second();
  state.counters["goodput"] = load.goodput_per_second();
  state.counters["p99_ms"] = static_cast<double>(load.hold_latency.percentile(99).count()) / 1000;
}

BENCHMARK(goodput)
    ->ArgNames({"percent_of_capacity", "shedding"})
    ->ArgsProduct({{50, 90, 120, 200, 500, 1000}, {0, 1}})
    ->MeasureProcessCPUTime()
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace lastseat::properties
