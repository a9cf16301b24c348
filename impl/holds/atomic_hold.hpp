#pragma once

#include "impl/service/parts.hpp"

namespace lastseat::impl {

// The check and the write are one statement, so the database picks the winner.
class AtomicHold : public HoldStrategy {
 public:
  Task<bool> take(Context, Transaction& tx, const Hold& hold, const Seat& seat) const override {
    const Result taken = co_await tx.run(
        "UPDATE seats SET status = 'HELD', held_by = $2, hold_key = $3, hold_expires_at = $4, "
        "version = version + 1 "
        "WHERE id = $1 AND (status = 'AVAILABLE' OR (status = 'HELD' AND hold_expires_at <= $5))",
        seat.id, hold.user, hold.key, hold.expires_at, hold.reclaim_until);
    co_return taken.row_count() == 1;
  }
};

}  // namespace lastseat::impl
