#pragma once

#include <cstdint>
#include <optional>

#include "impl/counted/locked_counter.hpp"

namespace lastseat::impl {

// Optimistic concurrency: reads the counter with no lock, and writes only if its version is the
// same. A loser may still be entitled to stock, unlike with a seat, so it retries.
class OptimisticCounter : public LockedCounter {
 public:
  explicit OptimisticCounter(const Settings& settings)
      : LockedCounter(settings), retries_(settings.get<std::int64_t>("retries")) {}

 protected:
  // Each try is a transaction of its own: an UPDATE that waited keeps its lock even if it loses.
  Task<Booked> place(Context context, const Hold& hold) const override {
    for (std::int64_t retry = 0; retry <= retries_; ++retry) {
      if (retry > 0) context.runtime.count("hold-retry");
      const Result seen = co_await context.database.run(
          "SELECT available, version FROM counters WHERE event_id = $1", hold.event);
      // Too few are left unless expired holds are reclaimed, which needs the lock.
      if (seen.row().integer(0) < hold.quantity) {
        co_return co_await LockedCounter::place(context, hold);
      }
      std::optional<Transaction> tx = co_await begin_hold(context, hold);
      if (!tx) co_return std::nullopt;
      const Result taken = co_await tx->run(
          "UPDATE counters SET available = available - $2, version = version + 1 "
          "WHERE event_id = $1 AND version = $3",
          hold.event, hold.quantity, seen.row().integer(1));
      if (taken.row_count() == 1) co_return co_await commit_hold(*tx, hold);
    }
    context.runtime.count("hold-retries-used-up");
    co_return std::nullopt;
  }

 private:
  std::int64_t retries_;
};

}  // namespace lastseat::impl
