#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "properties/sweep/outcome.hpp"
#include "sim/sale/target.hpp"

namespace lastseat::properties {

// Judges a few runs, one after another, and stops at the first violation. It neither repeats nor
// shrinks a run, so it suits a target that does not replay exactly. `on_run` gets each recording.
Outcome run_series(const sim::Scenario& scenario, sim::Target& target,
                   std::span<const std::string> judged, std::uint64_t seed, std::size_t runs,
                   const std::function<void(const traces::Trace&)>& on_run);

}  // namespace lastseat::properties
