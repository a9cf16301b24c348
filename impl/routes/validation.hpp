#pragma once

#include <string_view>

#include "impl/service/api.hpp"

namespace lastseat::impl {

// Each gives the error code of a 400, or nothing for what is well formed.
std::string_view validation_error(const Request& request);
std::string_view validation_error(const NewEvent& event);

}  // namespace lastseat::impl
