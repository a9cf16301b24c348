#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/mutation/mutant.hpp"

namespace lastseat::mutation {

// The sound built-in scenarios that are small enough to sweep many times.
std::vector<std::string> sound_scenarios();

// Every mutant of the guards that these scenarios reach, and the wrong answers that they can give.
std::vector<Mutant> make_mutants(const std::vector<std::string>& scenarios);

struct Kill {
  std::string scenario;
  std::uint64_t seed = 0;
  std::string property;
};

// Sweeps with the mutant applied. `runs` are shared among the scenarios that reach it.
std::optional<Kill> hunt(const Mutant& mutant, std::uint64_t runs);
// Sweeps one sale with all of `mutants` applied.
std::optional<Kill> hunt(const Mutants& mutants, const std::string& sale, std::uint64_t first_seed,
                         std::uint64_t seeds);

}  // namespace lastseat::mutation
