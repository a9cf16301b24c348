#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "properties/sweep/sweep.hpp"
#include "tests/properties/catalogue/flawed_designs.hpp"

namespace lastseat::properties {
namespace {

constexpr std::uint64_t starts = 20;
constexpr std::uint64_t seeds_per_start = 10'000;

// How many seeds a plain sweep takes to find a flawed part. The label is the property that most
// often broke first.
void seeds_to_failure(benchmark::State& state, const FlawedDesign& design) {
  std::vector<std::uint64_t> seeds;
  std::map<std::string, int> broken;
  for ([[maybe_unused]] auto iteration : state) {
    SweepOptions options{.seeds = {1 + seeds.size() * seeds_per_start, seeds_per_start},
                         .properties = design.properties,
                         .jobs = 1};
    const SweepResult result = sweep(design.scenario, options);
    if (result.failures.empty()) return state.SkipWithError("a start found nothing");
    options.seeds = {result.failures.front().seed, 1};
    if (!sweep(design.mended, options).failures.empty())
      return state.SkipWithError("a failing seed fails with a sound part too");
    seeds.push_back(result.totals.runs);
    ++broken[result.failures.front().failure.property];
  }
  std::ranges::sort(seeds);
  state.counters["median"] = static_cast<double>(seeds[starts / 2 - 1] + seeds[starts / 2]) / 2;
  state.counters["worst"] = static_cast<double>(seeds.back());
  const auto usual = std::ranges::max_element(broken, {}, [](auto& each) { return each.second; });
  state.SetLabel(usual->first + (design.guard.empty() ? "" : ", without " + design.guard));
}

[[maybe_unused]] const bool flawed_designs_registered = [] {
  for (const FlawedDesign& design : flawed_designs()) {
    benchmark::RegisterBenchmark(("seeds_to_failure/" + design.name).c_str(), seeds_to_failure,
                                 design)
        ->Iterations(starts)
        ->MeasureProcessCPUTime()
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}();

}  // namespace
}  // namespace lastseat::properties
