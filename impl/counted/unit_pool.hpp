#pragma once

#include <cstdint>

#include "impl/counted/locked_counter.hpp"

namespace lastseat::impl {

// Up to `pool_size` units leave the counter ahead of time and become a row each, which buyers take
// with SKIP LOCKED and so never wait for one another. A job tops the pool up, and so does a buyer
// who finds it dry. Refills take turns on the counter's lock.
class UnitPool : public LockedCounter {
 public:
  explicit UnitPool(const Settings& settings);

  void start(Context context) const override;
  Task<void> open(Context context, Transaction& tx, const NewEvent& event) const override;

 protected:
  Task<bool> take(Context context, Transaction& tx, const Hold& hold) const override;

  // Deletes up to `wanted` rows that no rival has locked, and gives how many.
  static Task<std::int64_t> draw(Transaction& tx, EventId event, std::int64_t wanted);

 private:
  // Adds `extra` rows beyond the cap, for a caller who is about to draw them.
  Task<void> fill(Transaction& tx, EventId event, std::int64_t available, std::int64_t extra) const;
  Task<void> refill(Context context, Transaction& tx, EventId event, Instant reclaim_until,
                    std::int64_t extra) const;
  Task<void> replenish(Context context) const;

  std::int64_t size_;
};

}  // namespace lastseat::impl
