#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "impl/ports/time.hpp"

// Times in ISO form and UTC, where every day has 24 hours. Other forms are refused.
namespace lastseat::impl::pgsql {

// Refuses a time outside the years 1 to 9999.
Instant checked_instant(std::int64_t microseconds);
Instant parse_instant(std::string_view text, bool with_zone);
std::string format_instant(Instant instant);

Duration parse_interval(std::string_view text);
// As PostgreSQL shows the difference of two times: whole days, then the rest.
std::string format_interval(Duration interval);

}  // namespace lastseat::impl::pgsql
