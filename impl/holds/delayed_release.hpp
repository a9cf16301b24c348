#pragma once

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Each hold leaves a task that wakes at its deadline. By then the seat may be sold or somebody
// else's, so the task checks. A crash loses it, which is harmless as takers reclaim too.
class DelayedRelease : public Expiry {
 public:
  void granted(Context context, const Hold& hold) const override {
    context.runtime.spawn("delayed release", wait_then_free(context, hold));
  }

 protected:
  virtual Task<void> free(Database& database, const Hold& hold, const Seat& seat) const {
    co_await database.run(
        "UPDATE seats SET status = 'AVAILABLE', held_by = NULL, hold_key = NULL, "
        "hold_expires_at = NULL WHERE id = $1 AND held_by = $2 AND hold_key = $3 "
        "AND status = 'HELD' AND hold_expires_at <= now()",
        seat.id, hold.user, hold.key);
  }

 private:
  Task<void> wait_then_free(Context context, Hold hold) const {
    co_await context.runtime.sleep(hold.expires_at - hold.now);
    for (const Seat& seat : hold.seats) co_await free(context.database, hold, seat);
  }
};

}  // namespace lastseat::impl
