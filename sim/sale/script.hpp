#pragma once

#include "sim/sale/shop.hpp"

namespace lastseat::sim {

// A visitor whose requests are written out, for a test that needs exact commands. It should number
// its buyers no higher than the scenario's count, since the last buyers are numbered after that.
class Script {
 public:
  virtual ~Script() = default;
  virtual Task<void> play(const Shop& shop) = 0;
};

}  // namespace lastseat::sim
