#pragma once

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Counts with a statement of its own, whose snapshot and time come after any wait for a lock.
inline Task<bool> within_limit(Transaction& tx, const Allowance& wanted, Site site = Site::here()) {
  const Result others = co_await tx.run(
      Sql("SELECT coalesce(sum(quantity - returned), 0) FROM bookings "
          "WHERE user_id = $1 AND event_id = $2 AND hold_key <> $3 "
          "AND (status = 'SOLD' OR (status = 'HELD' AND expires_at > clock_timestamp()))")
          .at(site),
      wanted.user, wanted.event, wanted.key);
  co_return others.row().integer(0) + wanted.quantity <= wanted.limit;
}

// A booking that is not yet committed cannot be counted, so one buyer's requests take turns on a
// row of their own.
class LockedLimit : public BuyerLimit {
 public:
  Task<bool> allows(Transaction& tx, const Allowance& wanted) const override {
    co_await tx.run(
        "INSERT INTO buyers (event_id, user_id) VALUES ($1, $2) "
        "ON CONFLICT (event_id, user_id) DO UPDATE SET user_id = excluded.user_id",
        wanted.event, wanted.user);
    co_return co_await within_limit(tx, wanted);
  }
};

}  // namespace lastseat::impl
