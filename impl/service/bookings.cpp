#include "impl/service/bookings.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "impl/service/replies.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

namespace {

// Stored with the booking, to tell a retry from a key that was used again for something else.
std::string describe(const HoldRequest& asked) {
  if (asked.seat_codes.empty()) return std::to_string(asked.quantity);
  return fmt::to_string(fmt::join(asked.seat_codes, " "));
}

Booking booking_from(const Result& found) {
  const Row row = found.row();
  Booking booking{.id = BookingId{row.integer(0)},
                  .event = EventId{row.integer(1)},
                  .user = row.text(2),
                  .key = row.text(3),
                  .asked = row.text(4),
                  .status = row.text(5),
                  .quantity = row.integer(6),
                  .amount = Money{row.integer(7)},
                  .payment = row.is_null(8) ? "" : row.text(8),
                  .payment_open = !row.is_null(9),
                  .expires_at = row.instant(10),
                  .now = row.instant(11),
                  .limit = row.integer(12),
                  .release_on_decline = row.boolean(13),
                  .event_cancelled = row.boolean(14)};
  for (const Row seat : found.rows()) {
    if (!seat.is_null(15)) booking.seats.push_back({SeatId{seat.integer(15)}, seat.text(16)});
  }
  std::ranges::sort(booking.seats, {}, &Seat::id);
  return booking;
}

BookingStatus status_shown(const Booking& booking, const std::vector<Ticket>& tickets) {
  if (booking.held()) return BookingStatus::held;
  if (!booking.settled()) return BookingStatus::released;
  return std::ranges::all_of(tickets, &Ticket::voided) ? BookingStatus::refunded
                                                       : BookingStatus::sold;
}

}  // namespace

Task<std::optional<Booking>> find_booking(Context context, BookingId id, Site site) {
  const Result found = co_await context.database.run(
      Sql("SELECT b.id, b.event_id, b.user_id, b.hold_key, b.asked, b.status, b.quantity, "
          "b.amount, "
          "b.payment_id, b.check_at, b.expires_at, now(), e.buyer_limit, e.release_on_decline, "
          "e.cancelled, s.id, s.code "
          "FROM bookings b JOIN events e ON e.id = b.event_id "
          "LEFT JOIN group_seats g ON g.booking_id = b.id "
          "LEFT JOIN seats s ON s.id = coalesce(g.seat_id, b.seat_id) WHERE b.id = $1")
          .at(site),
      id);
  if (found.empty()) co_return std::nullopt;
  Booking booking = booking_from(found);
  booking.now = context.parts.clock->now(context.runtime, booking.now);
  co_return booking;
}

Task<Booking> load_booking(Context context, BookingId id) {
  std::optional<Booking> booking = co_await find_booking(context, id);
  co_return std::move(booking).value();
}

void apply_terms(Context context, const Row& row, std::size_t first, Hold& hold) {
  hold.now = context.parts.clock->now(context.runtime, row.instant(first));
  hold.expires_at = hold.now + row.duration(first + 1);
  hold.reclaim_until = context.parts.expiry->takers_reclaim() ? hold.now : Instant{};
  hold.price = Money{row.integer(first + 2)};
  hold.limit = row.integer(first + 3);
}

Task<std::optional<Transaction>> begin_hold(Context context, const Hold& hold) {
  Transaction tx = co_await context.database.begin_with(context.parts.hold.part.opening());
  if (hold.limit > 0) {
    const Allowance wanted{hold.event, hold.user, hold.key, hold.quantity, hold.limit};
    const bool allowed = co_await context.parts.limit->allows(tx, wanted);
    if (!allowed) co_return std::nullopt;
  }
  co_return std::move(tx);
}

Task<Booked> record_booking(Transaction& tx, const Hold& hold) {
  std::optional<SeatId> first_seat;
  if (!hold.seats.empty()) first_seat = hold.seats.front().id;
  const std::string asked = describe(hold.asked);
  const Result made = co_await tx.run(
      "INSERT INTO bookings (seat_id, user_id, event_id, hold_key, asked, quantity, amount, "
      "expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8) "
      "ON CONFLICT (user_id, hold_key) DO NOTHING RETURNING id",
      first_seat, hold.user, hold.event, hold.key, asked, hold.quantity,
      number(hold.price) * hold.quantity, hold.expires_at);
  if (made.empty()) co_return std::nullopt;

  const BookingId booking{made.row().integer(0)};
  if (hold.seats.size() > 1) {
    for (const Seat& seat : hold.seats) {
      co_await tx.run("INSERT INTO group_seats (booking_id, seat_id) VALUES ($1, $2)", booking,
                      seat.id);
    }
  }
  co_return booking;
}

Response granted(const Hold& hold, BookingId booking) {
  return {.status = 201, .booking = BookingView{booking, BookingStatus::held, hold.expires_at}};
}

Task<Response> repeated(Context context, const Hold& hold, BookingId earlier) {
  const Booking booking = co_await load_booking(context, earlier);
  co_return co_await repeated(context, hold, booking);
}

Task<Response> repeated(Context context, const Hold& hold, const Booking& booking) {
  if (booking.event != hold.event || booking.asked != describe(hold.asked)) {
    co_return reply(422, "idempotency_key_reused");
  }
  Response response = booking.held() ? reply(201) : reply(409, "hold_over");
  co_return co_await show(context, booking, std::move(response));
}

Task<Response> lost(Context context, const Hold& hold) {
  const Result twin = co_await context.database.run(
      "SELECT id FROM bookings WHERE user_id = $1 AND hold_key = $2", hold.user, hold.key);
  if (twin.empty()) co_return reply(409, hold.limit > 0 ? "taken_or_over_limit" : "seat_taken");
  co_return co_await repeated(context, hold, BookingId{twin.row().integer(0)});
}

Task<bool> release(Context context, const Booking& booking) {
  if (booking.status != "HELD") co_return !booking.settled();
  Transaction tx = co_await context.database.begin();
  co_await context.parts.stock->give_back(context, tx, booking);
  const Result released = co_await tx.run(
      "UPDATE bookings SET status = 'RELEASED' WHERE id = $1 AND status IN ('HELD', 'RELEASED')",
      booking.id);
  if (released.empty()) co_return false;
  co_await tx.commit();
  co_await context.parts.stock->hold_ended(context, booking);
  co_return true;
}

Task<Response> show(Context context, const Booking& booking, Response response) {
  std::vector<Ticket> tickets;
  if (booking.status == "SOLD") {
    const Result issued = co_await context.database.run(
        "SELECT t.id, coalesce(s.code, ''), t.status FROM tickets t "
        "LEFT JOIN seats s ON s.id = t.seat_id WHERE t.booking_id = $1 ORDER BY t.id",
        booking.id);
    for (const Row row : issued.rows()) {
      tickets.push_back({TicketId{row.integer(0)}, booking.id, booking.user, row.text(1),
                         row.text(2) != "VALID"});
    }
  }
  const BookingStatus status = status_shown(booking, tickets);
  response.booking = BookingView{booking.id, status, booking.expires_at, std::move(tickets)};
  co_return response;
}

}  // namespace lastseat::impl
