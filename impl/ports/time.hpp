#pragma once

#include <chrono>

namespace lastseat::impl {

// Whole microseconds, as PostgreSQL counts them.
using Duration = std::chrono::microseconds;
using Instant = std::chrono::sys_time<Duration>;

}  // namespace lastseat::impl
