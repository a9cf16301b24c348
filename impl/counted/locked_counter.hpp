#pragma once

#include <cstdint>
#include <optional>

#include "impl/counted/counted_stock.hpp"
#include "impl/counted/counter_rows.hpp"

namespace lastseat::impl {

// One short transaction locks the counter, decrements it and records the reservation. Whoever finds
// too few units left reclaims those of expired reservations, under the same lock.
class LockedCounter : public CountedStock {
 public:
  using CountedStock::CountedStock;

  Task<void> give_back(Context, Transaction& tx, const Booking& booking) const override {
    co_await lock_counter(tx, booking.event);
    const Result released = co_await tx.run(
        "UPDATE bookings SET status = 'RELEASED' WHERE id = $1 AND status = 'HELD'", booking.id);
    if (!released.empty()) co_await add_to_counter(tx, booking.event, booking.quantity);
  }

  Task<void> sweep(Context context) const override {
    const Result events = co_await context.database.run(
        "SELECT event_id, now() FROM bookings WHERE status = 'HELD' AND expires_at <= now() "
        "AND seat_id IS NULL GROUP BY event_id ORDER BY event_id");
    for (const Row row : events.rows()) {
      const EventId event{row.integer(0)};
      Transaction tx = co_await context.database.begin();
      co_await lock_counter(tx, event);
      co_await reclaim(context, tx, event, row.instant(1));
      co_await tx.commit();
    }
  }

 protected:
  Task<Booked> place(Context context, const Hold& hold) const override {
    std::optional<Transaction> tx = co_await begin_hold(context, hold);
    if (!tx) co_return std::nullopt;
    const bool taken = co_await take(context, *tx, hold);
    if (!taken) co_return std::nullopt;
    co_return co_await commit_hold(*tx, hold);
  }

  // Takes all of the hold's units. If it cannot, the transaction is rolled back.
  virtual Task<bool> take(Context context, Transaction& tx, const Hold& hold) const {
    std::int64_t available = co_await lock_counter(tx, hold.event);
    if (available < hold.quantity) {
      available = co_await reclaim(context, tx, hold.event, hold.reclaim_until);
    }
    if (available < hold.quantity) co_return false;
    co_await take_from_counter(tx, hold.event, hold.quantity);
    co_return true;
  }

  // Returns to the counter, which the caller has locked, the units of the reservations that expire
  // no later than `until`. Gives how many are available then.
  // A sale updates the same booking rows, so only one wins: this skips a booking whose sale commits
  // first, and a later sale finds its booking released.
  virtual Task<std::int64_t> reclaim(Context context, Transaction& tx, EventId event,
                                     Instant until) const {
    const Result expired = co_await tx.run(
        "UPDATE bookings SET status = 'RELEASED' "
        "WHERE event_id = $1 AND status = 'HELD' AND expires_at <= $2 RETURNING quantity",
        event, until);
    std::int64_t units = 0;
    for (const Row booking : expired.rows()) units += booking.integer(0);
    if (units > 0) context.runtime.count("expired-units-reclaimed");
    co_return co_await add_to_counter(tx, event, units);
  }
};

}  // namespace lastseat::impl
