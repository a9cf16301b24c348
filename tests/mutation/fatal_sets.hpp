#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/mutation/trial.hpp"

namespace lastseat::mutation {

// Guards that cover for each other: losing them all is caught, and losing all but any one is not.
// A set of one is a mutant that was only hard to kill.
struct FatalSet {
  Mutants members;
  Kill kill;
};

// Takes out many of the `survivors` at once, in `runs` of each sale, and pares down what fails. A
// set stands only if `runs` more pass for each member that is put back.
std::vector<FatalSet> find_fatal_sets(const Mutants& survivors,
                                      const std::vector<std::string>& sales, std::uint64_t runs);

}  // namespace lastseat::mutation
