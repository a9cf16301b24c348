#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "properties/judge.hpp"
#include "properties/sweep/seeds.hpp"
#include "traces/trace.hpp"

namespace lastseat::properties {

inline constexpr std::string_view determinism_property = "deterministic";

// Sums over some seeds. They do not depend on the order in which seeds are added.
struct Totals {
  std::uint64_t runs = 0;
  std::uint64_t statements = 0;
  std::uint64_t digest = 0;  // The sum of the runs' digests.
  std::optional<std::uint64_t> last_seed;
  Coverage coverage;

  void add(const Totals& other);
};

struct SweepOptions {
  SeedRange seeds;
  std::vector<std::string> properties;  // All of them if empty.
  unsigned jobs = 0;                    // One for each core if zero.
  bool keep_going = false;
  std::optional<std::chrono::microseconds> time;
  std::optional<RunInputs> around;  // Seeds then stand for variations of this run.
  // Processor time without an event, after which a run is taken to be spinning.
  std::chrono::microseconds spin_limit = std::chrono::seconds(20);
  // Called on the caller's thread, many times a second, with the runs so far. False interrupts.
  std::function<bool(std::uint64_t runs)> on_progress;
};

enum class Stopped : std::uint8_t { finished, failure, time, interrupted };

// The lowest seed that broke a property.
struct FailingSeed {
  std::uint64_t seed = 0;
  traces::Failure failure;
  std::vector<traces::Failure> also;  // What else it broke, unless the sweep kept going.
  bool repeatable = true;  // False if the run crashed, spun, or came out differently next time.
  std::optional<traces::Trace> seen;  // The run itself, if the target may not repeat it.
};

struct SweepResult {
  // Covers a gapless prefix of the seed range, so it is the same for any number of jobs.
  Totals totals;
  std::vector<FailingSeed> failures;  // By seed.
  Stopped stopped = Stopped::finished;
};

// Runs the seeds on several threads. Throws what the lowest seed that throws does, which may be
// impl::BadDesign or impl::UnsupportedSql. A run that crashes or spins ends the sweep as a failure
// of no-service-error, and leaves its thread behind.
SweepResult sweep(const sim::Scenario& scenario, const SweepOptions& options);

unsigned available_cores();

}  // namespace lastseat::properties
