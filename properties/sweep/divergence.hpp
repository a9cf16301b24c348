#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "traces/trace.hpp"

namespace lastseat::properties {

// Where two runs that should be the same first differ.
struct Divergence {
  std::size_t step = 0;  // From 1.
  std::string expected;  // Each in words.
  std::string actual;
};

// None if `actual` begins with all of the events of `expected`. With `mask_ids`, the ids that the
// service makes up may differ.
std::optional<Divergence> find_divergence(const traces::Trace& expected,
                                          const traces::Trace& actual, bool mask_ids);

}  // namespace lastseat::properties
