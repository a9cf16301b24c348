#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "properties/search/script.hpp"
#include "sim/scenarios/scenario.hpp"

namespace lastseat::properties {

struct ShrinkOptions {
  // The events that all attempts together may simulate. Work, unlike time, is the same everywhere.
  std::uint64_t budget = 10'000'000;
  // Called before each attempt with the smallest script so far. False settles for that one.
  std::function<bool(const Script&)> on_progress;
};

// Gives a script that still breaks `property`, with as few drawn keys, buyers, faults and other
// choices as it can find. The same arguments always give the same result. A script that does not
// break the property comes back unchanged.
Script shrink(const sim::Scenario& scenario, Script script, const std::string& property,
              const ShrinkOptions& options = {});

}  // namespace lastseat::properties
