#pragma once

#include "impl/holds/seat_rows.hpp"
#include "impl/service/parts.hpp"

namespace lastseat::impl {

// Rivals queue on the row's lock, so what this reads is still true when it writes.
class ForUpdateHold : public HoldStrategy {
 public:
  Task<bool> take(Context, Transaction& tx, const Hold& hold, const Seat& seat) const override {
    const Result locked = co_await tx.run(
        "SELECT status, hold_expires_at FROM seats WHERE id = $1 FOR UPDATE", seat.id);
    if (!is_free(locked.row(), hold.reclaim_until)) co_return false;
    co_return co_await mark_held(tx, hold, seat);
  }
};

}  // namespace lastseat::impl
