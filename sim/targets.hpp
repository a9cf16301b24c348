#pragma once

#include <memory>

#include "sim/sale/target.hpp"

namespace lastseat::sim {

// The target that runs the scenario's service. Throws impl::BadDesign or impl::UnsupportedSql.
std::unique_ptr<Target> make_target(const Scenario& scenario);

}  // namespace lastseat::sim
