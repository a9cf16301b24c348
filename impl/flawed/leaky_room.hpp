#pragma once

#include <cstdint>

#include "impl/crowd/waiting_room.hpp"

namespace lastseat::impl {

// A place is freed at the checkout and nowhere else, so each visitor who loses a race or wanders
// off makes the room smaller for good.
class LeakyRoom : public WaitingRoom {
 public:
  using WaitingRoom::WaitingRoom;

  Task<void> drop_lapsed(Transaction&, EventId, std::int64_t) const override { co_return; }
};

}  // namespace lastseat::impl
