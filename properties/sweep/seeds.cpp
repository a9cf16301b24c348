#include "properties/sweep/seeds.hpp"

#include "sim/choosers/random_chooser.hpp"
#include "sim/choosers/variation_chooser.hpp"
#include "sim/kernel/assertion.hpp"

namespace lastseat::properties {

SeededRun seeded_run(const sim::Scenario& scenario, std::uint64_t seed,
                     const std::optional<RunInputs>& around) {
  sim::seed_in_progress = seed;
  if (!around) return {std::make_unique<sim::RandomChooser>(seed, scenario.faults.enabled)};

  // A fix that passes with the shrunk run's few buyers may still fail with all of them.
  const bool in_a_crowd = traces::hash_of(6, seed) % 4 == 0;
  return {std::make_unique<sim::VariationChooser>(around->choices, sim::Variation::for_seed(seed),
                                                  seed, scenario.faults.enabled),
          {.mode = around->mode,
           .cast = in_a_crowd ? whole_cast(scenario.buyers.count) : around->cast}};
}

}  // namespace lastseat::properties
