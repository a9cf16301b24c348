#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// Numbers and names as they are written on the wire.
namespace lastseat::impl::live {

// Decimal digits and nothing else.
std::optional<std::int64_t> parse_digits(std::string_view text);

bool is_utf8(std::string_view text);
// Whether the text can be a user's id, a key or a seat's code: 1 to 255 bytes of UTF-8, with no
// control character.
bool is_name(std::string_view text);

}  // namespace lastseat::impl::live
