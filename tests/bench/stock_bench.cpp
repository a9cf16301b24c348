#include <array>
#include <cstdint>
#include <string>

#include <benchmark/benchmark.h>

#include "properties/sweep/sweep.hpp"
#include "sim/scenarios/load.hpp"

namespace lastseat::properties {
namespace {

// For five seconds buyers ask for one unit each, of which there are enough for all, and give up
// after a second. The counters are in simulated time.
void hot_stock(benchmark::State& state, const char* stock) {
  constexpr std::int64_t seconds = 5;
  const std::int64_t buyers = seconds * state.range(0);
  const std::array<std::string, 10> settings = {"design.stock=" + std::string(stock),
                                                "design.retries=3",
                                                "sale.stock=counted",
                                                "sale.seats=" + std::to_string(buyers),
                                                "buyers.count=" + std::to_string(buyers),
                                                "buyers.rate=" + std::to_string(state.range(0)),
                                                "buyers.patience=1s",
                                                "cluster.instances=4",
                                                "cluster.pool=16",
                                                "cluster.database_cores=8"};
  sim::Scenario scenario = sim::load_scenario("hot-seat");
  for (const std::string& setting : settings) sim::set_key(scenario, setting);
  SweepResult result;
  for ([[maybe_unused]] auto iteration : state) {
    result = sweep(scenario, {.seeds = {1, 1}, .jobs = 1});
  }
  if (!result.failures.empty()) return state.SkipWithError("the run broke a property");

  const Coverage& coverage = result.totals.coverage;
  const auto granted = coverage.hold_replies.find(201);
  const std::uint64_t holds = granted == coverage.hold_replies.end() ? 0 : granted->second;
  state.counters["granted_percent"] =
      100 * static_cast<double>(holds) / static_cast<double>(buyers);
  state.counters["p99_ms"] =
      static_cast<double>(coverage.load.hold_latency.percentile(99).count()) / 1000;
  state.counters["lock_waits"] = static_cast<double>(coverage.load.lock_waits.count());
}

void at_rising_rates(benchmark::internal::Benchmark* rates) {
  rates->ArgName("buyers_a_second")->Arg(100)->Arg(300)->Arg(1000)->Arg(3000);
  rates->MeasureProcessCPUTime()->Iterations(1)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(hot_stock, counter, "counter")->Apply(at_rising_rates);
BENCHMARK_CAPTURE(hot_stock, optimistic, "counter-optimistic")->Apply(at_rising_rates);
BENCHMARK_CAPTURE(hot_stock, pool, "pool")->Apply(at_rising_rates);

}  // namespace
}  // namespace lastseat::properties
