#pragma once

#include <string_view>

namespace lastseat::properties {

std::string_view version();

// The commit that was built, with "-dirty" if files had changed, or "unknown" outside a checkout.
std::string_view revision();

}  // namespace lastseat::properties
