#include "impl/holds/seat_stock.hpp"

#include <algorithm>
#include <string>

#include "impl/holds/seat_rows.hpp"
#include "impl/service/replies.hpp"

namespace lastseat::impl {

namespace {

// One statement reads all that is needed to refuse a hold, so losing takes no lock.
Task<Result> look_up_seat(Database& database, const Hold& hold, const std::string& code) {
  return database.run(
      "SELECT s.status, s.hold_expires_at, s.id, s.version, now(), e.hold_for, e.price, "
      "e.buyer_limit, e.cancelled, "
      "(SELECT b.id FROM bookings b WHERE b.user_id = $3 AND b.hold_key = $4) "
      "FROM seats s JOIN events e ON e.id = s.event_id WHERE s.event_id = $1 AND s.code = $2",
      hold.event, code, hold.user, hold.key);
}

}  // namespace

Task<Booked> HoldStrategy::place(Context context, const Hold& hold) const {
  if (hold.seats.size() > 1) context.parts.groups.note_use();
  for (int attempt = 1;; ++attempt) {
    try {
      co_return co_await context.parts.groups.book(context, hold);
    } catch (const SqlError& error) {
      // A lock timeout means that a rival is taking the same seat, so it counts as a lost race.
      if (error.sqlstate() == sqlstate::lock_not_available) co_return std::nullopt;
      if (error.sqlstate() != sqlstate::serialization_failure || attempt == attempts()) throw;
    }
    context.runtime.count("hold-retry");
  }
}

void SeatStock::check_terms(const NewEvent& event) const {
  if (event.seat_codes.empty()) {
    throw BadDesign("design.stock=seats sells numbered seats, but sale.stock is counted");
  }
}

Task<void> SeatStock::open(Context, Transaction& tx, const NewEvent& event) const {
  for (const std::string& code : event.seat_codes) {
    co_await tx.run("INSERT INTO seats (event_id, code) VALUES ($1, $2)", event.event, code);
  }
}

Task<Response> SeatStock::hold(Context context, Hold hold) const {
  if (hold.asked.seat_codes.empty()) co_return reply(400, "seat_codes_required");
  bool all_free = true;
  bool takes_over = false;
  for (const std::string& code : hold.asked.seat_codes) {
    const Result found = co_await look_up_seat(context.database, hold, code);
    if (found.empty()) co_return reply(404, "no_such_seat");
    const Row row = found.row();
    if (!row.is_null(9)) co_return co_await repeated(context, hold, BookingId{row.integer(9)});
    if (row.boolean(8)) co_return reply(409, "event_cancelled");
    apply_terms(context, row, 4, hold);
    hold.seats.push_back({SeatId{row.integer(2)}, code, row.integer(3)});
    const bool free = is_free(row, hold.reclaim_until);
    all_free = all_free && free;
    takes_over = takes_over || (free && row.text(0) == "HELD");
  }
  if (!all_free && context.parts.hold->refuses_early()) co_return reply(409, "seat_taken");

  std::ranges::sort(hold.seats, {}, &Seat::id);
  const Booked booking = co_await context.parts.hold->place(context, hold);
  if (!booking) co_return co_await lost(context, hold);
  if (takes_over) context.runtime.count("expired-hold-taken-over");
  context.parts.expiry->granted(context, hold);
  co_return granted(hold, *booking);
}

Task<bool> SeatStock::sell(Context context, Transaction& tx, const Booking& booking) const {
  return context.parts.confirmation->sell(tx, booking);
}

Task<void> SeatStock::give_back(Context, Transaction& tx, const Booking& booking) const {
  for (const Seat& seat : booking.seats) {
    co_await tx.run(
        "UPDATE seats SET status = 'AVAILABLE', held_by = NULL, hold_key = NULL, "
        "hold_expires_at = NULL WHERE id = $1 AND status = 'HELD' AND held_by = $2 "
        "AND hold_key = $3",
        seat.id, booking.user, booking.key);
  }
}

Task<void> SeatStock::restock(Context, Transaction& tx, const Booking& booking, SeatId seat) const {
  co_await tx.run(
      "UPDATE seats SET status = 'AVAILABLE', held_by = NULL, hold_key = NULL, "
      "hold_expires_at = NULL WHERE id = $1 AND status = 'SOLD' AND held_by = $2 AND hold_key = $3",
      seat, booking.user, booking.key);
}

Task<void> SeatStock::hold_ended(Context context, const Booking& booking) const {
  return context.parts.hold.part.forget(context, booking);
}

Task<std::optional<Supply>> SeatStock::supply(Context, Transaction& tx, EventId event) const {
  const Result counted = co_await tx.run(
      "SELECT count(CASE WHEN status = 'AVAILABLE' OR hold_expires_at <= now() THEN 1 END), "
      "count(*) FROM seats WHERE event_id = $1 AND status <> 'SOLD'",
      event);
  co_return Supply{counted.row().integer(0), counted.row().integer(1)};
}

// A seat at a time, since one statement would lock them in no fixed order.
Task<void> SeatStock::sweep(Context context) const {
  const Result expired = co_await context.database.run(
      "SELECT id FROM seats WHERE status = 'HELD' AND hold_expires_at <= now() ORDER BY id");
  for (const Row seat : expired.rows()) {
    co_await context.database.run(
        "UPDATE seats SET status = 'AVAILABLE', held_by = NULL, hold_key = NULL, "
        "hold_expires_at = NULL WHERE id = $1 AND status = 'HELD' AND hold_expires_at <= now()",
        seat.integer(0));
  }
}

}  // namespace lastseat::impl
