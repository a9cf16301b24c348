#include "impl/holds/seat_rows.hpp"

namespace lastseat::impl {

bool is_free(const Row& seat, Instant reclaim_until) {
  return seat.text(0) == "AVAILABLE" ||
         (seat.text(0) == "HELD" && seat.instant(1) <= reclaim_until);
}

Task<bool> mark_held(Transaction& tx, const Hold& hold, const Seat& seat, Site site) {
  const Result marked = co_await tx.run(
      Sql("UPDATE seats SET status = 'HELD', held_by = $2, hold_key = $3, hold_expires_at = $4, "
          "version = version + 1 WHERE id = $1 AND status <> 'SOLD'")
          .at(site),
      seat.id, hold.user, hold.key, hold.expires_at);
  co_return marked.row_count() == 1;
}

Task<void> mark_sold(Transaction& tx, const Booking& booking, Site site) {
  for (const Seat& seat : booking.seats) {
    co_await tx.run(
        Sql("UPDATE seats SET status = 'SOLD', held_by = $2, hold_key = $3, version = version + 1 "
            "WHERE id = $1")
            .at(site),
        seat.id, booking.user, booking.key);
  }
}

}  // namespace lastseat::impl
