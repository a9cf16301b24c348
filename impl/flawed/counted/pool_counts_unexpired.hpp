#pragma once

#include <cstdint>

#include "impl/counted/unit_pool.hpp"

namespace lastseat::impl {

// Works out what is left by counting, and locks no reservation. One that has just expired is not
// counted as held, and its sale, which is about to commit, is not yet counted as sold.
class PoolCountsUnexpired : public UnitPool {
 public:
  using UnitPool::UnitPool;

 protected:
  Task<std::int64_t> reclaim(Context, Transaction& tx, EventId event,
                             Instant until) const override {
    const Result counter = co_await tx.run(
        "UPDATE counters SET available = capacity "
        "- (SELECT count(*) FROM pool_units WHERE event_id = $1) "
        "- (SELECT coalesce(sum(quantity - returned), 0) FROM bookings WHERE event_id = $1 "
        "AND (status = 'SOLD' OR (status = 'HELD' AND expires_at > $2))) "
        "WHERE event_id = $1 RETURNING available",
        event, until);
    co_return counter.row().integer(0);
  }
};

}  // namespace lastseat::impl
