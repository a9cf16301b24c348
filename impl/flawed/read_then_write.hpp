#pragma once

#include "impl/holds/seat_rows.hpp"
#include "impl/service/parts.hpp"

namespace lastseat::impl {

// Two requests can both read that the seat is free before either of them writes.
// With an empty `site`, stories point at these lines and not at the caller's.
inline Task<bool> read_check_write(Transaction& tx, const Hold& hold, const Seat& seat,
                                   Site site = Site::here()) {
  const auto credited = [&](const Sql& sql) { return site.line != 0 ? sql.at(site) : sql; };
  const Result seen =
      co_await tx.run(credited("SELECT status, hold_expires_at FROM seats WHERE id = $1"), seat.id);
  if (!is_free(seen.row(), hold.reclaim_until)) co_return false;
  // Payments do not take the caller's lock, so the UPDATE must still exclude a sold seat.
  const Result written = co_await tx.run(
      credited(
          "UPDATE seats SET status = 'HELD', held_by = $2, hold_key = $3, hold_expires_at = $4 "
          "WHERE id = $1 AND status <> 'SOLD'"),
      seat.id, hold.user, hold.key, hold.expires_at);
  co_return written.row_count() == 1;
}

// A transaction alone is no guard: at READ COMMITTED a plain SELECT locks nothing.
class ReadThenWrite : public HoldStrategy {
 public:
  Task<bool> take(Context, Transaction& tx, const Hold& hold, const Seat& seat) const override {
    return read_check_write(tx, hold, seat, {});
  }
};

}  // namespace lastseat::impl
