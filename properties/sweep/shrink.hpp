#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "properties/sweep/run_inputs.hpp"
#include "sim/scenarios/scenario.hpp"

namespace lastseat::properties {

struct ShrinkOptions {
  // How many events all attempts may simulate. A time limit would make results vary by machine.
  std::uint64_t budget = 10'000'000;
  // Called before each attempt with the smallest inputs so far. False stops the shrinking.
  std::function<bool(const RunInputs&)> on_progress;
};

// Returns inputs that still break `property`, with as few drawn keys, buyers, faults and other
// choices as it can find. The same arguments always give the same result. Inputs that do not break
// the property come back unchanged.
RunInputs shrink(const sim::Scenario& scenario, RunInputs inputs, const std::string& property,
                 const ShrinkOptions& options = {});

}  // namespace lastseat::properties
