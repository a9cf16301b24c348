#pragma once

#include <cstdint>

#include "impl/holds/seat_rows.hpp"
#include "impl/service/parts.hpp"

namespace lastseat::impl {

// Writes only if nobody has taken the seat since it was seen to be free. A retry helps only when
// the winner has already let the seat go again, which is why there are none by default.
class VersionHold : public HoldStrategy {
 public:
  explicit VersionHold(const Settings& settings)
      : retries_(settings.get<std::int64_t>("retries")) {}

  Task<bool> take(Context context, Transaction& tx, const Hold& hold,
                  const Seat& seat) const override {
    std::int64_t version = seat.version;
    for (std::int64_t retry = 0;; ++retry) {
      const Result taken = co_await tx.run(
          "UPDATE seats SET status = 'HELD', held_by = $2, hold_key = $3, hold_expires_at = $4, "
          "version = version + 1 WHERE id = $1 AND version = $5",
          seat.id, hold.user, hold.key, hold.expires_at, version);
      if (taken.row_count() == 1) co_return true;
      if (retry == retries_) co_return false;

      context.runtime.count("hold-retry");
      const Result fresh = co_await tx.run(
          "SELECT status, hold_expires_at, version FROM seats WHERE id = $1", seat.id);
      if (!is_free(fresh.row(), hold.reclaim_until)) co_return false;
      version = fresh.row().integer(2);
    }
  }

 private:
  std::int64_t retries_;
};

}  // namespace lastseat::impl
