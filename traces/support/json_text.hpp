#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace lastseat::traces {

// The line that holds the byte at `offset`, from 1.
std::size_t line_at(std::string_view text, std::size_t offset);

// In a valid JSON object, the line of the member `key`, or of an element of that member's array.
// Parsers forget positions, and an error should still name its line.
std::size_t line_of_member(std::string_view json, std::string_view key,
                           std::optional<std::size_t> element);

}  // namespace lastseat::traces
