#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lastseat::traces {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 0;  // Zero if the text does not start with valid UTF-8.
};

Character first_character(std::string_view text);

// Each invalid sequence becomes U+FFFD.
std::string valid_utf8(std::string_view text);

// How many characters valid UTF-8 holds.
std::size_t character_count(std::string_view text);

// At most `most` characters, ending in "..." if some were cut.
std::string shortened(std::string_view text, std::size_t most);

}  // namespace lastseat::traces
