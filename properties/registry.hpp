#pragma once

#include <string_view>
#include <vector>

#include "properties/monitor.hpp"

namespace lastseat::properties {

// In the order of all_properties(). `deterministic` has no monitor.
const std::vector<Property>& registered_properties();

bool is_property(std::string_view name);

}  // namespace lastseat::properties
