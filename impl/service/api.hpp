#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "impl/ports/ids.hpp"
#include "impl/ports/payments.hpp"
#include "impl/ports/ticket.hpp"
#include "impl/ports/time.hpp"

// The service's HTTP routes as typed values. JSON, signatures and the admin token stop at the
// server's edge, so a simulated request pays for none of them.
namespace lastseat::impl {

// POST /api/bookings/holds: 201, or 409 when taken. A repeated idempotency key gives the same
// booking, with 201 only while it is still held.
struct HoldRequest {
  EventId event{};
  std::vector<std::string> seat_codes;
  std::int64_t quantity = 0;  // For counted stock, in place of seat codes.
};

// GET /api/bookings/{id}
struct BookingRequest {
  BookingId booking{};
};

// DELETE /api/bookings/{id}: 200 once the hold is over, or 409 if it was sold first.
struct ReleaseRequest {
  BookingId booking{};
};

// POST /api/bookings/{id}/payment: 200 with the payment's id, 402 for a declined card, or 409 when
// the hold is over. With no payment method, the buyer confirms the payment at the provider.
struct PaymentRequest {
  BookingId booking{};
  std::string payment_method;
};

// POST /api/bookings/{id}/return: 200 with the booking, after asking the provider.
struct ReturnRequest {
  BookingId booking{};
};

// GET /api/events/{id}/seats
struct SeatMapRequest {
  EventId event{};
};

// POST /api/events/{id}/queue: 200 with a place, or 410 once sold out.
struct QueueRequest {
  EventId event{};
};

// POST /api/admin/events: 201. These terms are what the event promises its buyers.
struct NewEvent {
  EventId event{};  // Zero for the next free id. 409 if it exists.
  std::vector<std::string> seat_codes;
  std::int64_t capacity = 0;  // For counted stock, in place of seat codes.
  Money price{5000};
  Duration hold_for = std::chrono::minutes(10);
  std::int64_t limit = 0;  // Most seats that one buyer may hold and own; zero for no limit.
  bool release_on_decline = false;
  Duration map_lag = std::chrono::seconds(5);
  std::int64_t room_size = 0;  // Most buyers admitted at once; zero for no waiting room.
  Duration room_lease = std::chrono::minutes(5);
};

// POST /api/admin/events/{id}/cancel: 200 or 202.
struct CancelEventRequest {
  EventId event{};
};

// POST /api/admin/tickets/{id}/refund: 200 or 202.
struct RefundTicketRequest {
  TicketId ticket{};
};

struct Request {
  std::string user;             // X-User-Id
  std::string idempotency_key;  // Idempotency-Key
  std::variant<HoldRequest, BookingRequest, ReleaseRequest, PaymentRequest, ReturnRequest, Webhook,
               SeatMapRequest, QueueRequest, NewEvent, CancelEventRequest, RefundTicketRequest>
      body;
};

// `released` covers every way in which a hold ends unsold: cancelled, declined or expired.
// `refunded` is a booking whose money has been or will be given back in full.
enum class BookingStatus { held, sold, released, refunded };

struct BookingView {
  BookingId id{};
  BookingStatus status = BookingStatus::held;
  Instant expires_at;
  std::vector<Ticket> tickets;
  bool status_known = true;  // Another shop may say only that a booking is not sold.
};

struct SeatView {
  std::string code;
  bool available = false;
};

struct QueueView {
  std::int64_t place = 0;  // Fixed when the visitor joins; lower is earlier.
  bool admitted = false;
  Instant lease_ends;  // When the admission lapses, or the place unless the visitor asks again.
};

struct Response {
  int status = 0;     // HTTP's, or 0 when no answer came.
  std::string error;  // A short code such as "seat_taken"; empty on success.
  std::optional<BookingView> booking;
  std::optional<Payment> payment;
  std::vector<SeatView> seats;
  std::optional<QueueView> queue;
  EventId event{};                      // The event that was created.
  std::optional<Duration> retry_after;  // Retry-After
};

// The error of a 503 that refuses a request before it has any effect.
inline constexpr std::string_view overloaded = "overloaded";

}  // namespace lastseat::impl
