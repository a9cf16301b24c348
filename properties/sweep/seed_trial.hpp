#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "properties/sweep/runner.hpp"
#include "properties/sweep/sweep.hpp"

namespace lastseat::properties {

struct SeedResult {
  Totals totals;
  std::vector<traces::Failure> failures;  // Gravest first.
  std::optional<traces::Trace> seen;      // As FailingSeed has it.
};

// Runs a sweep's seeds on one thread, and runs a sample of them twice to check determinism.
class SeedTrial {
 public:
  // `pulse` changes at every event. A run is given up once `cancelled` is set.
  SeedTrial(const sim::Scenario& scenario, const SweepOptions& options,
            std::atomic<std::uint64_t>& pulse, const std::atomic<bool>& cancelled);

  // Runs the seed at this index of the range. None if it was given up.
  std::optional<SeedResult> run(std::uint64_t index);

 private:
  bool is_sampled(std::uint64_t index) const;
  sim::RunSummary run_once(std::uint64_t seed, std::vector<traces::Event>* events);
  std::optional<traces::Failure> repeat(std::uint64_t seed, const sim::RunSummary& summary,
                                        std::vector<traces::Event> events);

  const sim::Scenario& scenario_;
  const SweepOptions& options_;
  std::atomic<std::uint64_t>& pulse_;
  const std::atomic<bool>& cancelled_;
  Runner runner_;
};

}  // namespace lastseat::properties
