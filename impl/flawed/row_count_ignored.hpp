#pragma once

#include "impl/service/parts.hpp"

namespace lastseat::impl {

// The statement is right, but an UPDATE that matches no row is not an error.
class RowCountIgnored : public HoldStrategy {
 public:
  Task<bool> take(Context, Transaction& tx, const Hold& hold, const Seat& seat) const override {
    co_await tx.run(
        "UPDATE seats SET status = 'HELD', held_by = $2, hold_key = $3, hold_expires_at = $4 "
        "WHERE id = $1 AND (status = 'AVAILABLE' OR (status = 'HELD' AND hold_expires_at <= $5))",
        seat.id, hold.user, hold.key, hold.expires_at, hold.reclaim_until);
    co_return true;
  }

  bool refuses_early() const override { return false; }
};

}  // namespace lastseat::impl
