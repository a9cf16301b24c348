#pragma once

#include <array>
#include <string>

#include "cli/results/report.hpp"
#include "properties/sweep/sweep.hpp"
#include "sim/sale/target.hpp"

namespace lastseat::cli {

// What `run` and `merge` say of a sweep, besides its outcome.
struct SweepSummary {
  std::string setup;  // A hash of all that the shards of one sweep must agree on but their range.
  properties::SeedRange seeds;
  bool open_ended = false;  // Only --time bounds it.
  bool buyers_pay = true;
  properties::Totals totals;
  properties::Stopped stopped = properties::Stopped::finished;
};

inline constexpr std::array<std::string_view, 4> stopped_names = {"finished", "failure", "time",
                                                                  "interrupted"};

void describe_sweep(Report& report, const SweepSummary& summary);

// What a service's target could not try: `unjudged` properties, missing features and faults.
void describe_limits(Report& report, const sim::Target& target,
                     std::vector<std::string> unjudged = {});

// How long a service had to recover, if it broke a liveness property.
std::string patience_note(const sim::Scenario& scenario, const properties::Outcome& outcome);

// "I/N". Throws traces::BadInput, naming `source`.
properties::Shard parse_shard(std::string_view text, std::string_view source);

}  // namespace lastseat::cli
