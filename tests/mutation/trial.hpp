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

// Sweeps with the mutant applied. `runs` are shared among the scenarios that reach it.
std::optional<Kill> hunt(const Mutant& mutant, std::uint64_t runs);
// Sweeps one sale with all of `mutants` applied.
std::optional<Kill> hunt(const Mutants& mutants, const std::string& sale, std::uint64_t first_seed,
                         std::uint64_t seeds);

}  // namespace lastseat::mutation
