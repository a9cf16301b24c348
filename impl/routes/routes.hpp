#pragma once

#include "impl/service/parts.hpp"

namespace lastseat::impl {

Task<Response> route(Context context, const Request& request);

}  // namespace lastseat::impl
