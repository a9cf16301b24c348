#pragma once

#include <cstdint>

namespace lastseat::model {

// An event's read or write of some monitor state. For partial-order reduction, two events are
// dependent if they use the same `thing` and at least one writes it.
struct Use {
  std::uint64_t thing = 0;
  bool written = false;
};

}  // namespace lastseat::model
