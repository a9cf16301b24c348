#pragma once

#include <toml++/toml.h>

#include "sim/scenarios/description.hpp"
#include "sim/scenarios/values.hpp"

namespace lastseat::sim {

const Description& our_routes();

// Reads a [shop] section over that of the scenario's base, or else over our own routes.
void read_shop_section(Scenario& scenario, const toml::node& section, const Origin& origin);

}  // namespace lastseat::sim
