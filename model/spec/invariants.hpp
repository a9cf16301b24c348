#pragma once

#include <array>
#include <string_view>

#include "model/spec/specification.hpp"

namespace lastseat::model {

// The properties that a state of the specification can break by itself.
inline constexpr std::array<std::string_view, 7> invariant_names = {
    "no-double-sale", "no-double-hold", "no-oversell",     "paid-before-ticket",
    "buyer-limit",    "money-settled",  "no-stranded-seat"};

// Whether a sale under these rules could ever break the invariant.
bool applies(std::string_view invariant, const Rules& rules);

// The name of a property that the state violates, or "". `at_rest` means that the service and the
// provider have no step left, so the liveness properties must hold now too.
std::string_view broken_invariant(const Sale& sale, const Rules& rules, bool at_rest);

}  // namespace lastseat::model
