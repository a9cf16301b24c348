#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "properties/judge.hpp"
#include "properties/sweep/finding.hpp"
#include "tests/properties/generators/cases.hpp"

namespace lastseat::properties {

struct CaseOptions {
  // RapidCheck's RC_PARAMS, if it is set, takes the place of these two.
  std::uint64_t seed = 1;
  int cases = 100;
  std::filesystem::path folder;  // Where a failing case's trace goes.
};

struct CaseResult {
  bool passed = false;
  std::string report;  // For people: RapidCheck's account, and the story of a failure.
  std::optional<Finding> finding;
  Coverage coverage;
};

// Judges generated runs by every property, skipping those whose design the service refuses.
// RapidCheck shrinks a failing case's scenario, and the shrinker then shrinks its run.
CaseResult check_cases(const rc::Gen<TestCase>& cases, const CaseOptions& options);

}  // namespace lastseat::properties
