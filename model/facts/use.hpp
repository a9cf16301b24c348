#pragma once

#include <cstdint>

namespace lastseat::model {

// What an event does to something that a check remembers. Exhaustive search tries two events in
// both orders if they use the same thing and either one writes it.
struct Use {
  std::uint64_t thing = 0;
  bool written = false;
};

}  // namespace lastseat::model
