#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/scenarios/scenario.hpp"

namespace lastseat::mutation {

// A built-in scenario and any twists, as in "groups+in-turn+second-event".
sim::Scenario sale_named(std::string_view name);

// The sound built-in scenarios that are small enough to sweep many times, and some of them again
// with the twists that put more of their guards to use.
std::vector<std::string> sound_sales();

}  // namespace lastseat::mutation
