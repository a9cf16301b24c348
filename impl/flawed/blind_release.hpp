#pragma once

#include "impl/holds/delayed_release.hpp"

namespace lastseat::impl {

// The task frees the seat unless it was paid for. If its buyer cancelled long ago, the hold that it
// ends is the next buyer's.
class BlindRelease : public DelayedRelease {
 protected:
  Task<void> free(Database& database, const Hold&, const Seat& seat) const override {
    co_await database.run(
        "UPDATE seats SET status = 'AVAILABLE', held_by = NULL, hold_key = NULL, "
        "hold_expires_at = NULL WHERE id = $1 AND status = 'HELD'",
        seat.id);
  }
};

}  // namespace lastseat::impl
