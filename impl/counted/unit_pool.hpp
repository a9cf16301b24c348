#pragma once

#include <algorithm>
#include <cstdint>

#include "impl/counted/counter_rows.hpp"
#include "impl/counted/locked_counter.hpp"

namespace lastseat::impl {

// Up to `pool_size` units leave the counter ahead of time and become a row each, which buyers take
// with SKIP LOCKED and so never wait for one another. A job tops the pool up, and so does a buyer
// who finds it dry. Refills take turns on the counter's lock.
class UnitPool : public LockedCounter {
 public:
  explicit UnitPool(const Settings& settings)
      : LockedCounter(settings), size_(settings.get<std::int64_t>("pool_size")) {}

  void start(Context context) const override {
    context.runtime.every("replenisher", context.parts.job_period,
                          [this, context] { return replenish(context); });
  }

  Task<void> open(Context context, Transaction& tx, const NewEvent& event) const override {
    co_await LockedCounter::open(context, tx, event);
    co_await fill(tx, event.event, event.capacity, 0);
  }

 protected:
  // An empty draw does not mean sold out: the counter may have more, and reservations may have
  // expired.
  Task<bool> take(Context context, Transaction& tx, const Hold& hold) const override {
    const std::int64_t drawn = co_await draw(tx, hold.event, hold.quantity);
    const std::int64_t missing = hold.quantity - drawn;
    if (missing == 0) co_return true;
    context.runtime.count("pool-refilled-inline");
    co_await refill(context, tx, hold.event, hold.reclaim_until, missing);
    const std::int64_t rest = co_await draw(tx, hold.event, missing);
    co_return rest == missing;
  }

  // Deletes up to `wanted` rows that no rival has locked, and gives how many.
  // Under IN, PostgreSQL may run a locking subquery again and so exceed its LIMIT. WITH runs it
  // once.
  static Task<std::int64_t> draw(Transaction& tx, EventId event, std::int64_t wanted,
                                 Site site = Site::here()) {
    const Result drawn = co_await tx.run(
        Sql("WITH picked AS (SELECT id FROM pool_units WHERE event_id = $1 ORDER BY id LIMIT $2 "
            "FOR UPDATE SKIP LOCKED) DELETE FROM pool_units WHERE id IN (SELECT id FROM picked)")
            .at(site),
        event, wanted);
    co_return drawn.row_count();
  }

 private:
  // Adds `extra` rows beyond the cap, for a caller who is about to draw them.
  // Rows that rivals are drawing still count towards the cap, as those rivals may roll back.
  Task<void> fill(Transaction& tx, EventId event, std::int64_t available,
                  std::int64_t extra) const {
    if (available <= 0) co_return;
    const Result pooled =
        co_await tx.run("SELECT count(*) FROM pool_units WHERE event_id = $1", event);
    const std::int64_t room = std::max<std::int64_t>(size_ - pooled.row().integer(0), 0);
    const std::int64_t units = std::min(available, room + extra);
    if (units == 0) co_return;
    co_await take_from_counter(tx, event, units);
    co_await tx.run(
        "INSERT INTO pool_units (event_id) SELECT $1::bigint FROM generate_series(1, $2::integer)",
        event, units);
  }

  Task<void> refill(Context context, Transaction& tx, EventId event, Instant reclaim_until,
                    std::int64_t extra) const {
    co_await lock_counter(tx, event);
    const std::int64_t available = co_await reclaim(context, tx, event, reclaim_until);
    co_await fill(tx, event, available, extra);
  }

  Task<void> replenish(Context context) const {
    const Result low = co_await context.database.run(
        "SELECT c.event_id, now() FROM counters c WHERE (c.available > 0 OR EXISTS (SELECT 1 "
        "FROM bookings b WHERE b.event_id = c.event_id AND b.status = 'HELD' "
        "AND b.expires_at <= now())) "
        "AND (SELECT count(*) FROM pool_units p WHERE p.event_id = c.event_id) < $1 "
        "ORDER BY c.event_id",
        size_);
    for (const Row row : low.rows()) {
      Transaction tx = co_await context.database.begin();
      co_await refill(context, tx, EventId{row.integer(0)}, row.instant(1), 0);
      co_await tx.commit();
      context.runtime.count("pool-replenished");
    }
  }

  std::int64_t size_;
};

}  // namespace lastseat::impl
