#pragma once

#include "impl/counted/locked_counter.hpp"

namespace lastseat::impl {

// The decrement is atomic, but the check before it is not: two requests both read that one unit is
// left, and the count goes negative.
class CounterReadThenWrite : public LockedCounter {
 public:
  using LockedCounter::LockedCounter;

 protected:
  Task<bool> take(Context context, Transaction& tx, const Hold& hold) const override {
    const Result seen =
        co_await tx.run("SELECT available FROM counters WHERE event_id = $1", hold.event);
    // The reclaiming path is kept correct, so that this part has only the one flaw.
    if (seen.row().integer(0) < hold.quantity) {
      co_return co_await LockedCounter::take(context, tx, hold);
    }
    co_await tx.run("UPDATE counters SET available = available - $2 WHERE event_id = $1",
                    hold.event, hold.quantity);
    co_return true;
  }
};

}  // namespace lastseat::impl
