#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "properties/sweep/run_inputs.hpp"
#include "sim/scenarios/scenario.hpp"

namespace lastseat::properties {

struct ShrinkOptions {
  // The events that all attempts together may simulate. Work, unlike time, is the same everywhere.
  std::uint64_t budget = 10'000'000;
  // Called before each attempt with the smallest inputs so far. False settles for that one.
  std::function<bool(const RunInputs&)> on_progress;
};

// Gives a inputs that still breaks `property`, with as few drawn keys, buyers, faults and other
// choices as it can find. The same arguments always give the same result. A inputs that does not
// break the property comes back unchanged.
RunInputs shrink(const sim::Scenario& scenario, RunInputs inputs, const std::string& property,
                 const ShrinkOptions& options = {});

}  // namespace lastseat::properties
