#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/mutation/mutant.hpp"

namespace lastseat::mutation {

// Every mutant of the guards that the sound scenarios reach.
std::vector<Mutant> make_mutants(const std::vector<std::string>& scenarios);

struct Kill {
  std::string scenario;
  std::uint64_t seed = 0;
  std::string property;
};

// Sweeps seeds 1 to `seeds` of each scenario with all of `mutants` applied.
std::optional<Kill> hunt(const Mutants& mutants, const std::vector<std::string>& scenarios,
                         std::uint64_t seeds);

// The sound built-in scenarios that are small enough to sweep many times, and a few of them
// again with buyers who act in turn.
std::vector<std::string> sound_scenarios();

}  // namespace lastseat::mutation
