#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "sim/scenarios/scenario.hpp"

// The values that are written the same way in a file and in a flag.
namespace lastseat::sim {

// Where a value was written: a file and its line, or a flag.
struct Origin {
  std::string_view source;
  std::size_t line = 0;

  [[noreturn]] void refuse(std::string_view cause) const;
};

Duration read_duration(std::string_view text, const Origin& origin);
FaultSet read_faults(std::string_view list, const Origin& origin);

std::string_view trimmed(std::string_view text);
// In quotes, and cut short if it would swamp a message.
std::string quoted_word(std::string_view word);

}  // namespace lastseat::sim
