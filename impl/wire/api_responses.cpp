#include <algorithm>
#include <string>

#include "impl/ports/time_text.hpp"
#include "impl/wire/api.hpp"
#include "impl/wire/json_fields.hpp"
#include "impl/wire/names.hpp"
#include "impl/wire/stripe.hpp"
#include "impl/wire/text.hpp"

namespace lastseat::impl::live {

namespace json = boost::json;

namespace {

constexpr WireNames<BookingStatus, 4> booking_statuses{{{
    {"held", BookingStatus::held},
    {"sold", BookingStatus::sold},
    {"released", BookingStatus::released},
    {"refunded", BookingStatus::refunded},
}}};

void add_booking(json::object& body, const BookingView& booking) {
  body["bookingId"] = number(booking.id);
  body["status"] = booking_statuses.name(booking.status);
  body["expiresAt"] = format_rfc3339(booking.expires_at);
  json::array& tickets = body["tickets"].emplace_array();
  for (const Ticket& ticket : booking.tickets) {
    json::object entry{{"ticketId", number(ticket.id)}, {"voided", ticket.voided}};
    if (!ticket.seat_code.empty()) entry["seatCode"] = ticket.seat_code;
    tickets.push_back(std::move(entry));
  }
}

void add_payment(json::object& body, const Payment& payment) {
  body["paymentId"] = payment.id;
  body["paymentStatus"] = payment.needs_action ? requires_action : stripe_name(payment.status);
  body["amount"] = number(payment.amount);
  if (!payment.client_secret.empty()) body["clientSecret"] = payment.client_secret;
}

Instant instant_at(const JsonFields& fields, std::string_view name) {
  const std::optional<Instant> instant = parse_rfc3339(fields.text(name));
  if (!instant) {
    throw BadMessage("\"" + std::string(name) + "\" must be a time such as 2030-01-31T20:00:00Z");
  }
  return *instant;
}

// A new hold need not say that it is held, nor that it has no tickets.
BookingView read_booking(const JsonFields& fields, const std::string& user, bool new_hold) {
  BookingView booking{.id = BookingId{fields.integer("bookingId", 1)},
                      .expires_at = instant_at(fields, "expiresAt")};
  if (!new_hold || fields.has("status"))
    booking.status = booking_statuses.at(fields.text("status"));
  if (booking.status != BookingStatus::sold && !fields.has("tickets")) return booking;
  for (const json::value& entry : fields.list("tickets")) {
    const JsonFields ticket(entry, "tickets");
    booking.tickets.push_back({.id = TicketId{ticket.integer("ticketId", 1)},
                               .booking = booking.id,
                               .user = user,
                               .seat_code = ticket.text_or_empty("seatCode"),
                               .voided = ticket.has("voided") && ticket.boolean("voided")});
  }
  return booking;
}

Payment read_payment(const JsonFields& fields, BookingId booking) {
  Payment payment{.id = fields.text("paymentId"),
                  .booking = booking,
                  .client_secret = fields.text_or_empty("clientSecret")};
  if (fields.has("amount")) payment.amount = Money{fields.integer("amount")};
  if (fields.has("paymentStatus"))
    payment.status = payment_status_named(fields.text("paymentStatus"));
  return payment;
}

template <class... Bodies>
bool asks(const Request& request) {
  return (std::holds_alternative<Bodies>(request.body) || ...);
}

void read_body(const Request& request, const JsonFields& fields, Response& response) {
  const bool success = response.status / 100 == 2;
  if (!success) response.error = fields.text_or_empty("error");
  if ((success && asks<HoldRequest, BookingRequest, ReturnRequest>(request)) ||
      (fields.has("bookingId") && fields.has("status") && fields.has("expiresAt"))) {
    response.booking = read_booking(fields, request.user, asks<HoldRequest>(request));
  }
  if (const auto* pay = std::get_if<PaymentRequest>(&request.body);
      pay != nullptr && (success || fields.has("paymentId"))) {
    response.payment = read_payment(fields, pay->booking);
    response.payment->declined = response.status == 402;
  }
  if (!success) return;
  if (asks<NewEvent>(request)) response.event = EventId{fields.integer("eventId", 1)};
  if (asks<QueueRequest>(request)) {
    response.queue = {fields.integer("place"), fields.boolean("admitted"),
                      instant_at(fields, "leaseEndsAt")};
  }
  if (asks<SeatMapRequest>(request) && fields.has("seats")) {
    for (const json::value& entry : fields.list("seats")) {
      const JsonFields seat(entry, "seats");
      response.seats.push_back({seat.text("seatCode"), seat.boolean("available")});
    }
  }
}

}  // namespace

HttpResponse encode_response(const Response& response) {
  json::object body;
  if (!response.error.empty()) body["error"] = response.error;
  if (response.booking) add_booking(body, *response.booking);
  if (response.payment) add_payment(body, *response.payment);
  if (response.event != EventId{}) body["eventId"] = number(response.event);
  if (response.queue) {
    body["place"] = response.queue->place;
    body["admitted"] = response.queue->admitted;
    body["leaseEndsAt"] = format_rfc3339(response.queue->lease_ends);
  }
  if (!response.seats.empty()) {
    json::array& seats = body["seats"].emplace_array();
    for (const SeatView& seat : response.seats) {
      seats.push_back(json::object{{"seatCode", seat.code}, {"available", seat.available}});
    }
  }
  HttpResponse encoded = json_response(response.status, body);
  // Who may see a booking depends on a header that shared caches know nothing of.
  if (response.booking || response.payment) encoded.headers.add("Cache-Control", "no-store");
  if (response.retry_after) {
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(*response.retry_after);
    encoded.headers.add("Retry-After", std::to_string(seconds.count()));
  }
  return encoded;
}

HttpResponse encode_refusal(const BadMessage& refusal) {
  HttpResponse encoded =
      json_response(refusal.status, {{"error", refusal.code}, {"message", refusal.what()}});
  encoded.headers.insert(encoded.headers.end(), refusal.headers.begin(), refusal.headers.end());
  return encoded;
}

Response decode_response(const Request& request, const HttpResponse& response) {
  Response decoded{.status = response.status};
  if (response.status == 0) return decoded;
  if (const auto seconds = parse_digits(response.headers.get("Retry-After"))) {
    decoded.retry_after = std::chrono::seconds(std::min<std::int64_t>(*seconds, 3600));
  }
  try {
    const json::object body = parse_json_object(response.body.empty() ? "{}" : response.body);
    read_body(request, JsonFields(body), decoded);
  } catch (const BadMessage&) {
    // A refusal may be a gateway's page, and its status is all that matters.
    if (response.status / 100 == 2) throw;
  }
  return decoded;
}

}  // namespace lastseat::impl::live
