#pragma once

#include <cstdint>

#include "sim/sale/shop.hpp"

namespace lastseat::sim {

struct LastCall {
  std::uint32_t first_number = 0;  // Of the last buyers.
  // They also use every other route: they look at the map, release a hold, have a card declined and
  // return from paying.
  bool thorough = false;
  Duration patience{};  // For a ticket, or for the waiting room beyond one lease.
};

// Sends fresh buyers, one at a time, to buy all that is left in `shop` and then in any `second`,
// and waits for their tickets. Records `last_call` first, and `drained` or `stuck` at the end.
Task<void> buy_what_is_left(const Shop& shop, const Shop* second, LastCall call);

}  // namespace lastseat::sim
