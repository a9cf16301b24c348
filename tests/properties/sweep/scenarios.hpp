#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "properties/sweep/finding.hpp"
#include "sim/scenarios/load.hpp"

namespace lastseat::properties {

inline sim::Scenario scenario_with(std::string_view name,
                                   std::initializer_list<std::string_view> settings = {}) {
  sim::Scenario scenario = sim::load_scenario(name);
  for (const std::string_view setting : settings) sim::set_key(scenario, setting);
  return scenario;
}

// The first failure of what the scenario is expected to break, shrunk.
inline traces::Trace shrunk_failure(const sim::Scenario& scenario) {
  const SweepOptions options{.seeds = {1, 1000}, .properties = scenario.expect, .jobs = 1};
  return capture(scenario, options, sweep(scenario, options).failures.at(0), {}).trace.value();
}

}  // namespace lastseat::properties
