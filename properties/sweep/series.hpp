#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "properties/sweep/outcome.hpp"
#include "sim/sale/target.hpp"

namespace lastseat::properties {

struct SeriesOptions {
  std::uint64_t seed = 0;
  std::size_t runs = 0;
  bool keep_going = false;  // If not, it stops at the first violation.
  std::function<void(const traces::Trace& recording, bool last)> on_run;
};

// Judges a few runs, one after another. It neither repeats nor shrinks a run, so it suits a target
// that does not replay exactly.
Outcome run_series(const sim::Scenario& scenario, sim::Target& target,
                   std::span<const std::string> judged, const SeriesOptions& options);

}  // namespace lastseat::properties
