#pragma once

#include "impl/flawed/read_then_write.hpp"

namespace lastseat::impl {

// The mutex is inside the transaction, as with a synchronized method that a framework wraps in
// one. The next request gets the mutex before COMMIT, and reads the old row.
class SynchronizedEarlyUnlock : public HoldStrategy {
 public:
  Task<bool> take(Context context, Transaction& tx, const Hold& hold,
                  const Seat& seat) const override {
    const LocalKey mutex{"hold mutex", number(hold.event)};
    const MutexGuard guard = co_await context.runtime.lock(mutex);
    co_return co_await read_check_write(tx, hold, seat);
  }
};

}  // namespace lastseat::impl
