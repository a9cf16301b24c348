#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/sale/shop.hpp"
#include "traces/trace.hpp"

namespace lastseat::sim {

// One command. Its numbers wrap round to fit the sale, and one that makes no sense is skipped.
struct Turn {
  enum class Verb : std::uint8_t {
    skip,
    hold,
    pay,
    release,
    wait,  // For a little over half of a hold.
    decline,
    open_page,    // Start a payment, to be made on the provider's own page.
    finish_page,  // Make it, however late that is.
    come_back,
    browse,
    refund_ticket,
    cancel_event,
  };

  // The specification, which must predict every reply, has room for no more.
  static constexpr std::uint32_t most_buyers = 4;
  static constexpr std::uint32_t most_orders_each = 3;
  static constexpr std::uint32_t most_seats = 16;
  static constexpr std::uint32_t most_turns = 30;

  Verb verb = Verb::skip;
  std::uint32_t who = 0;   // The buyer of a hold. Otherwise the order, counting back from the last.
  std::uint32_t seat = 0;  // The first of the group, from zero.
  std::uint32_t extra = 0;  // How many more seats or units than one.
};

// Buyers who give one command at a time, and wait for its full effect. Each turn is a few choices,
// so such a run replays and shrinks like any other.
Task<void> take_turns(const Shop& shop, std::uint32_t buyers);

std::vector<traces::Choice> choices_for(std::span<const Turn> turns);

}  // namespace lastseat::sim
