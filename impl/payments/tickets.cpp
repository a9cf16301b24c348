#include "impl/payments/tickets.hpp"

#include <optional>

#include "impl/payments/refunds.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

namespace {

// The void is mailed before the seat is restocked, since the ticket is valid until then.
Task<void> finish_voiding(Context context, const Booking& booking, const Ticket& ticket,
                          SeatId seat) {
  co_await context.mailer.send(ticket);
  Transaction tx = co_await context.database.begin();
  co_await context.parts.stock->restock(context, tx, booking, seat);
  co_await tx.run("UPDATE bookings SET returned = returned + 1 WHERE id = $1", booking.id);
  const Result voided = co_await tx.run(
      "UPDATE tickets SET status = 'VOID', mail_at = NULL WHERE id = $1 AND status = 'VOIDING'",
      ticket.id);
  if (voided.empty()) co_return;
  const Money price{number(booking.amount) / booking.quantity};
  const OwedRefund refund = co_await owe_refund(context, tx, booking, price);
  co_await tx.commit();
  co_await pay_refund(context, refund);
}

}  // namespace

Task<std::vector<Ticket>> issue_tickets(Context context, Transaction& tx, const Booking& booking,
                                        Site site) {
  std::vector<Seat> seats = booking.seats;
  if (seats.empty()) seats.resize(booking.quantity);
  std::vector<Ticket> tickets;
  for (const Seat& seat : seats) {
    std::optional<SeatId> numbered;
    if (seat.id != SeatId{}) numbered = seat.id;
    const Result issued =
        co_await tx.attempt(Sql("INSERT INTO tickets (booking_id, seat_id, event_id, mail_at) "
                                "VALUES ($1, $2, $3, now() + $4) RETURNING id")
                                .at(site),
                            booking.id, numbered, booking.event, context.parts.head_start);
    if (issued.failed_with(sqlstate::unique_violation)) co_return std::vector<Ticket>();
    throw_if_failed(issued, Statement::OnFailure::raise);
    tickets.push_back({TicketId{issued.row().integer(0)}, booking.id, booking.user, seat.code});
  }
  co_return tickets;
}

Task<void> mail_ticket(Context context, const Ticket& ticket) {
  co_await context.mailer.send(ticket);
  co_await context.database.run(
      "UPDATE tickets SET mail_at = NULL WHERE id = $1 AND status = 'VALID'", ticket.id);
}

Task<bool> start_voiding(Context context, TicketId ticket, Site site) {
  const Result started = co_await context.database.run(
      Sql("UPDATE tickets SET status = 'VOIDING', mail_at = now() + $2 "
          "WHERE id = $1 AND status = 'VALID'")
          .at(site),
      ticket, context.parts.head_start);
  if (!started.empty()) co_return true;
  const Result known =
      co_await context.database.run("SELECT id FROM tickets WHERE id = $1", ticket);
  co_return !known.empty();
}

Task<void> follow_up_ticket(Context context, TicketId id) {
  const Result due = co_await context.database.run(
      "SELECT t.booking_id, t.status, coalesce(s.id, 0), coalesce(s.code, '') FROM tickets t "
      "LEFT JOIN seats s ON s.id = t.seat_id WHERE t.id = $1 AND t.mail_at IS NOT NULL",
      id);
  if (due.empty()) co_return;
  const Row row = due.row();
  const Booking booking = co_await load_booking(context, BookingId{row.integer(0)});
  const Ticket ticket{id, booking.id, booking.user, row.text(3), row.text(1) != "VALID"};
  if (ticket.voided) {
    co_await finish_voiding(context, booking, ticket, SeatId{row.integer(2)});
  } else {
    co_await mail_ticket(context, ticket);
  }
}

}  // namespace lastseat::impl
