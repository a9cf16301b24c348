#include "properties/sweep/seed_trial.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "properties/sweep/divergence.hpp"

namespace lastseat::properties {
namespace {

// The first seeds are always run twice, so `--seed S` finds again what a sweep found.
constexpr std::uint64_t first_sampled = 4;
constexpr std::uint64_t sample_one_in = 100;
// Past this many events, two runs are compared by their digests alone.
constexpr std::size_t most_events_kept = 100'000;

}  // namespace

SeedTrial::SeedTrial(const sim::Scenario& scenario, const SweepOptions& options,
                     std::atomic<std::uint64_t>& pulse, const std::atomic<bool>& cancelled)
    : scenario_(scenario),
      options_(options),
      pulse_(pulse),
      cancelled_(cancelled),
      // Every run goes to its end, so that its digest is the same whatever is judged.
      runner_(scenario, options.properties, Judge::Stop::at_the_end) {}

std::optional<SeedResult> SeedTrial::run(std::uint64_t index) {
  const std::uint64_t seed = options_.seeds[index];
  const bool sampled = is_sampled(index);
  std::vector<traces::Event> events;
  const bool exact = runner_.target().replays_exactly();
  const sim::RunSummary summary = run_once(seed, sampled || !exact ? &events : nullptr);
  if (cancelled_) return std::nullopt;

  SeedResult result;
  result.totals = {1, summary.statements, summary.digest, seed};
  result.failures = runner_.judge().failures();
  runner_.add_coverage_to(result.totals.coverage);
  if (!exact && !result.failures.empty())
    result.seen = {
        .scenario_name = scenario_.name, .terms = runner_.judge().terms(), .events = events};
  if (sampled) {
    ++result.totals.coverage.exercised[std::string(determinism_property)];
    ++result.totals.coverage.judged[std::string(determinism_property)];
    if (auto failure = repeat(seed, summary, std::move(events))) {
      ++result.totals.coverage.reached["seed-ran-differently"];
      result.failures.push_back(*failure);
    }
  }
  if (cancelled_) return std::nullopt;
  result.failures = gravest_first(std::move(result.failures));
  return result;
}

bool SeedTrial::is_sampled(std::uint64_t index) const {
  const auto& named = options_.properties;
  if (!named.empty()) return std::ranges::count(named, determinism_property) != 0;
  // A service that was not written for simulation is not asked to be deterministic.
  if (!runner_.target().replays_exactly()) return false;
  return index < first_sampled || traces::hash_of(7, options_.seeds[index]) % sample_one_in == 0;
}

sim::RunSummary SeedTrial::run_once(std::uint64_t seed, std::vector<traces::Event>* events) {
  SeededRun seeded = seeded_run(scenario_, seed, options_.around);
  seeded.options.cancelled = &cancelled_;
  return runner_.run(*seeded.chooser, seeded.options, [this, events](const traces::Event& event) {
    // A crashed or spinning thread is never joined, so only this release store publishes its work.
    pulse_.store(pulse_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
    if (events && events->size() < most_events_kept) events->push_back(event);
    return !cancelled_.load(std::memory_order_relaxed);
  });
}

std::optional<traces::Failure> SeedTrial::repeat(std::uint64_t seed, const sim::RunSummary& summary,
                                                 std::vector<traces::Event> events) {
  const traces::Trace first{.terms = runner_.judge().terms(), .events = std::move(events)};
  traces::Trace second{.terms = first.terms};
  if (run_once(seed, &second.events).digest == summary.digest) return std::nullopt;
  const std::optional<Divergence> divergence =
      find_divergence(first, second, !runner_.target().replays_exactly());
  if (!divergence) {
    return traces::Failure{
        std::string(determinism_property),
        fmt::format("two runs of one seed diverge after step {}", first.events.size())};
  }

  return traces::Failure{
      std::string(determinism_property),
      fmt::format(R"(two runs of one seed diverge at step {}: first "{}", then "{}")",
                  divergence->step, divergence->expected, divergence->actual)};
}

}  // namespace lastseat::properties
