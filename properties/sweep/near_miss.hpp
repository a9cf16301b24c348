#pragma once

#include <string>
#include <vector>

#include "properties/sweep/runner.hpp"

namespace lastseat::properties {

// Replays a failure with one choice changed at a time, and says in up to two sentences how the
// nearest runs that pass differ from its story. `runner` judges the property that failed.
std::vector<std::string> near_misses(Runner& runner, const traces::Trace& failing,
                                     const std::function<bool()>& may_go_on);

}  // namespace lastseat::properties
