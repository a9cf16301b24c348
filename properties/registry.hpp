#pragma once

#include <string_view>
#include <vector>

#include "properties/monitor.hpp"

namespace lastseat::properties {

// In the order of all_properties(). `deterministic` has no monitor.
const std::vector<Property>& registered_properties();

bool is_property(std::string_view name);

// Whether a history that has only the kinds of event `reported` is enough for the property's
// monitor. False for `deterministic`, which has none.
bool can_judge(std::string_view name, const traces::Terms& terms,
               const std::function<bool(traces::Kind)>& reported);

}  // namespace lastseat::properties
