#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "properties/sweep/run_inputs.hpp"
#include "sim/sale/target.hpp"

namespace lastseat::properties {

// Seeds stay below this, so that every reader of JSON keeps them exact.
inline constexpr std::uint64_t seed_limit = std::uint64_t{1} << 53;

// The seeds with `seed % count == index`.
struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  bool operator==(const Shard&) const = default;
};

// One shard's part of the `count` seeds that start at `first`.
struct SeedRange {
  std::uint64_t first = 1;
  std::uint64_t count = 10'000;
  Shard shard;

  std::uint64_t size() const {
    return skipped() < count ? (count - skipped() - 1) / shard.count + 1 : 0;
  }
  std::uint64_t operator[](std::uint64_t index) const {
    return first + skipped() + index * shard.count;
  }

 private:
  std::uint64_t skipped() const {
    return (shard.index + shard.count - first % shard.count) % shard.count;
  }
};

struct SeededRun {
  std::unique_ptr<sim::Chooser> chooser;
  sim::RunOptions options;
};

// A random run, or a variation of `around` if that is given.
SeededRun seeded_run(const sim::Scenario& scenario, std::uint64_t seed,
                     const std::optional<RunInputs>& around = {});

}  // namespace lastseat::properties
