#pragma once

#include "sim/kernel/chooser.hpp"
#include "sim/scenarios/scenario.hpp"

namespace lastseat::sim {

// Gives each key that the scenario leaves to its seeds a value for one run. Choice 0 keeps the
// key's default, so a failure shrinks to the plainest sale that shows it.
Scenario draw_sale(Scenario scenario, Chooser& chooser);

}  // namespace lastseat::sim
