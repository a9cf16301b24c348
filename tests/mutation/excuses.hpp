#pragma once

#include <optional>
#include <string_view>

#include "tests/mutation/mutant.hpp"

namespace lastseat::mutation {

// Why the mutant can break no property. This is an argument, and not the result of runs.
std::optional<std::string_view> excuse_for(const Mutant& mutant);

}  // namespace lastseat::mutation
