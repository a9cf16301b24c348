#pragma once

#include <cstdint>

#include "impl/service/parts.hpp"

namespace lastseat::impl {

class WaitingRoom;

struct Room {
  EventId event{};
  std::int64_t size = 0;
  Duration lease{};
  std::int64_t front = 0;  // The highest place that has been called in.
  bool sold_out = false;
  bool round_due = false;
  Instant now;
};

// How long to wait before the next admission round, once the room is full or nothing is free.
inline constexpr Duration round_gap = std::chrono::seconds(1);

// One round: calls in the next in line, as many as there is room and stock for, and notes whether
// the event is sold out. Brings `room` up to date, unless another round is under way.
Task<void> admit_next(Context context, const WaitingRoom& policy, Room& room);

}  // namespace lastseat::impl
