#pragma once

#include <memory>

#include "sim/linked/simulator.hpp"

namespace lastseat::sim {

// The target that runs the scenario's service. Throws impl::BadDesign or impl::UnsupportedSql.
inline std::unique_ptr<Target> make_target(const Scenario& scenario) {
  return std::make_unique<Simulator>(scenario);
}

}  // namespace lastseat::sim
