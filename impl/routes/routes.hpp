#pragma once

#include "impl/service/parts.hpp"

namespace lastseat::impl {

// Answers a well-formed request that every gate has let through.
Task<Response> route(Context context, const Request& request);

}  // namespace lastseat::impl
