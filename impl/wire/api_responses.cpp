#include <string>

#include "impl/ports/time_text.hpp"
#include "impl/wire/api.hpp"
#include "impl/wire/json_fields.hpp"
#include "impl/wire/names.hpp"
#include "impl/wire/stripe.hpp"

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

}  // namespace lastseat::impl::live
