#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "impl/ports/time.hpp"

// Numbers, times and names as they are written on the wire.
namespace lastseat::impl::live {

// Decimal digits and nothing else.
std::optional<std::int64_t> parse_digits(std::string_view text);

// A whole number and a unit: ms, s, m or h.
std::optional<Duration> parse_span(std::string_view text);
std::string format_span(Duration span);

// RFC 3339, such as 2030-01-31T20:00:00.000000Z.
std::optional<Instant> parse_instant(std::string_view text);
std::string format_instant(Instant instant);

bool is_utf8(std::string_view text);
// Whether the text can be a user's id, a key or a seat's code: 1 to 255 bytes of UTF-8, with no
// control character.
bool is_name(std::string_view text);

}  // namespace lastseat::impl::live
