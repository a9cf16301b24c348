#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "impl/ports/time.hpp"

// Durations and times as scenarios, flags and the HTTP API all write them.
namespace lastseat::impl {

// "250ms", "1.5s", "1h30m" or "1h 30 min". Throws std::invalid_argument, whose message says what is
// wrong and reads on from the quoted text.
Duration parse_span(std::string_view text);
// In the largest unit that keeps it exact.
std::string format_span(Duration span);

// RFC 3339, such as 2030-01-31T20:00:00.000000Z.
std::optional<Instant> parse_rfc3339(std::string_view text);
std::string format_rfc3339(Instant instant);

}  // namespace lastseat::impl
