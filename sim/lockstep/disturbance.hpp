#pragma once

#include <string_view>

#include "sim/lockstep/context.hpp"

namespace lastseat::sim::lockstep {

// What a network fault does to one request and its reply. A loss resets the connection.
struct Disturbance {
  Duration request_delay{};
  Duration reply_delay{};
  bool request_lost = false;
  bool reply_lost = false;
};

// Asks whether a fault strikes the message `name`, which `caller` sends to `peer`, and records it.
Disturbance disturb(const Context& context, Name name, Actor caller, std::uint64_t task,
                    std::string_view peer);

}  // namespace lastseat::sim::lockstep
