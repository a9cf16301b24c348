#pragma once

#include "impl/flawed/read_then_write.hpp"

namespace lastseat::impl {

// A mutex round read, check, write and commit. It is right in one process, but a second instance
// has a mutex of its own.
class SynchronizedHold : public ReadThenWrite {
 public:
  Task<Booked> place(Context context, const Hold& hold) const override {
    const LocalKey mutex{"hold mutex", number(hold.event)};
    const MutexGuard guard = co_await context.runtime.lock(mutex);
    co_return co_await HoldStrategy::place(context, hold);
  }
};

}  // namespace lastseat::impl
