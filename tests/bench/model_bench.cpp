#include <algorithm>
#include <limits>

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include "model/spec/breadth_first.hpp"
#include "tests/model/spin.hpp"

namespace lastseat::model {
namespace {

double cpu_seconds_of(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

// The two take turns, and each is credited with its best time. SPIN's leaves out generating and
// compiling its verifier, and is the best over several sizes of table.
void model_search_beside_spin(benchmark::State& state) {
  const Rules rules{.buyers = 4, .seats = 4, .cancellation = true};
  const Spin spin(rules, "-O2");
  double ours = std::numeric_limits<double>::max();
  double theirs = ours;
  int table_bits = 21;
  for ([[maybe_unused]] auto round : state) {
    const double our_start = cpu_seconds_of(RUSAGE_SELF);
    const Exploration exploration = explore(Specification(rules));
    ours = std::min(ours, cpu_seconds_of(RUSAGE_SELF) - our_start);

    const double their_start = cpu_seconds_of(RUSAGE_CHILDREN);
    const std::uint64_t states = spin.count_states(table_bits++);
    theirs = std::min(theirs, cpu_seconds_of(RUSAGE_CHILDREN) - their_start);
    if (!exploration.complete || exploration.states != states) {
      state.SkipWithError("SPIN counts a different number of states");
      return;
    }
    state.counters["states"] = static_cast<double>(states);
  }
  state.counters["lastseat_cpu_s"] = ours;
  state.counters["spin_cpu_s"] = theirs;
  state.counters["times_faster"] = theirs / ours;
}

BENCHMARK(model_search_beside_spin)->Iterations(4)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace lastseat::model
