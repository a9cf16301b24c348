#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <vector>

#include <rapidcheck/Gen.h>

#include "sim/sale/turns.hpp"
#include "sim/scenarios/scenario.hpp"

namespace lastseat::properties {

// All that decides one run.
struct TestCase {
  sim::Scenario scenario;
  std::optional<std::uint64_t> seed;  // Without one, nothing happens but `turns`.
  std::vector<sim::Turn> turns;
};

std::ostream& operator<<(std::ostream& out, const TestCase& test_case);

// The design of `base` under other terms, crowds, clusters and faults. A design that promises to
// work only on one instance, or without some faults, is given no more than that.
rc::Gen<TestCase> sales_of(const sim::Scenario& base);

// The same, with each part of the design drawn from the sound ones.
rc::Gen<TestCase> sales_of_sound_parts();

// The design of `base` under other terms, with no faults, and commands for the service and the
// specification to answer alike.
rc::Gen<TestCase> commands_for(const sim::Scenario& base);

}  // namespace lastseat::properties
