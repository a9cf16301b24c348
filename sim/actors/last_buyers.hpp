#pragma once

#include <cstdint>

#include "sim/actors/shop.hpp"

namespace lastseat::sim {

// Sends fresh buyers, one at a time and numbered from `first_number`, to buy all that is left in
// `shop` and then in any `second`, and waits for their tickets. Records `last_call` first, and
// `drained` or `stuck` at the end. If `thorough`, they also use every other route: they look at the
// map, release a hold, have a card declined and return from paying.
Task<void> buy_what_is_left(const Shop& shop, std::uint32_t first_number, bool thorough,
                            const Shop* second = nullptr);

}  // namespace lastseat::sim
