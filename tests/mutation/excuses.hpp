#pragma once

#include <optional>
#include <string_view>

#include "tests/mutation/mutant.hpp"

namespace lastseat::mutation {

// Why a sweep does not notice a mutant. These are arguments, and not the results of runs.
struct Excuse {
  bool harmless = false;  // Otherwise the guard matters, but to something that no sweep does.
  std::string_view reason;
};

std::optional<Excuse> excuse_for(const Mutant& mutant);

}  // namespace lastseat::mutation
