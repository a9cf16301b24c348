#include "sim/sale/client.hpp"

#include <charconv>

#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {
namespace {

using namespace std::chrono_literals;
using traces::Route;
using traces::Standing;

constexpr std::string_view user_prefix = "buyer-";

std::uint32_t number_after(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return 0;
  std::uint32_t value = 0;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data() + prefix.size(), end, value).ptr == end ? value : 0;
}

struct Asking {
  traces::Event& event;

  void operator()(const impl::HoldRequest& hold) const {
    event.route = Route::hold;
    event.quantity = hold.quantity;
    for (const std::string& code : hold.seat_codes) event.seats.push_back(seat_number(code));
  }
  void operator()(const impl::BookingRequest& ask) const { about(Route::booking, ask.booking); }
  void operator()(const impl::ReleaseRequest& ask) const { about(Route::release, ask.booking); }
  void operator()(const impl::PaymentRequest& ask) const { about(Route::pay, ask.booking); }
  void operator()(const impl::ReturnRequest& ask) const { about(Route::come_back, ask.booking); }
  void operator()(const impl::SeatMapRequest& /*ask*/) const { event.route = Route::seat_map; }
  void operator()(const impl::QueueRequest& /*ask*/) const { event.route = Route::queue; }
  void operator()(const impl::CancelEventRequest& /*ask*/) const {
    event.route = Route::cancel_event;
  }
  void operator()(const impl::RefundTicketRequest& ask) const {
    event.route = Route::refund_ticket;
    event.ticket = number(ask.ticket);
  }
  void operator()(const impl::Webhook& /*webhook*/) const {}
  void operator()(const impl::NewEvent& /*event*/) const {}

  void about(Route route, impl::BookingId booking) const {
    event.route = route;
    event.booking = number(booking);
  }
};

Standing standing_of(impl::BookingStatus status) {
  constexpr std::array standings = {Standing::held, Standing::sold, Standing::released,
                                    Standing::refunded};
  return standings.at(static_cast<std::size_t>(status));
}

}  // namespace

std::string seat_code(std::uint32_t seat) { return 'A' + std::to_string(seat); }
std::uint32_t seat_number(std::string_view code) {
  // Monitors keep a table by seat number, so a huge number from a real service must not size it.
  constexpr std::uint32_t largest_sale = 1'000'000;
  const std::uint32_t seat = number_after("A", code);
  return seat <= largest_sale ? seat : 0;
}
std::string user_name(std::uint32_t buyer) {
  return std::string(user_prefix) += std::to_string(buyer);
}
std::uint32_t user_number(std::string_view user) { return number_after(user_prefix, user); }

std::string shared_key(std::uint32_t serial) { return id_text("k_", 1 + serial); }

traces::Event ticket_event(const impl::Ticket& ticket, traces::Actor actor) {
  traces::Event event{
      .kind = ticket.voided ? traces::Kind::ticket_voided : traces::Kind::ticket_issued,
      .actor = actor,
      .buyer = user_number(ticket.user),
      .booking = number(ticket.booking),
      .ticket = number(ticket.id)};
  if (!ticket.seat_code.empty()) event.seats.push_back(seat_number(ticket.seat_code));
  return event;
}

Task<impl::Response> Client::send(Name name, impl::Request request, std::uint32_t lane_shift,
                                  impl::BookingId about) const {
  traces::Event event{.kind = traces::Kind::asked,
                      .actor = actor_,
                      .task = name.hash,
                      .buyer = actor_.number,
                      .key = id_number(request.idempotency_key),
                      .booking = number(about)};
  std::visit(Asking{event}, request.body);
  if (actor_.number != 0) request.user = user_name(actor_.number);
  if (!stage_.offers(request)) co_return impl::Response{.status = 404};
  stage_.record(event);
  impl::Response response =
      co_await stage_.request(name, lane_ + lane_shift, std::move(request), patience_);
  record_answer(std::move(event), response);
  co_return response;
}

void Client::record_answer(traces::Event event, const impl::Response& response) const {
  event.kind = traces::Kind::answered;
  event.status = response.status;
  event.text = traces::keep(response.error);
  event.content = id_number(response.error);
  if (response.booking) {
    event.booking = number(response.booking->id);
    if (response.booking->status_known) event.standing = standing_of(response.booking->status);
    event.deadline = response.booking->expires_at - stage_.opening();
  }
  if (response.payment) event.payment = id_number(response.payment->id);
  if (response.queue) {
    event.place = response.queue->place;
    event.standing = response.queue->admitted ? Standing::admitted : Standing::waiting;
    event.deadline = response.queue->lease_ends - stage_.opening();
  }
  for (const impl::SeatView& seat : response.seats) {
    if (seat.available) event.seats.push_back(seat_number(seat.code));
  }
  stage_.record(std::move(event));
  if (!response.booking) return;
  for (const impl::Ticket& ticket : response.booking->tickets) {
    traces::Event shown = ticket_event(ticket, actor_);
    shown.booking = number(response.booking->id);
    if (actor_.number != 0) shown.buyer = actor_.number;
    stage_.record(std::move(shown));
  }
}

// The organiser must retry past any period of faults, and a last buyer past any rate limit.
int Client::attempts() const {
  if (actor_.role == traces::Role::organiser) return 100;
  return actor_.role == traces::Role::last_buyer ? 10 : 3;
}

Task<impl::Response> Client::insist(Name name, impl::Request request, impl::BookingId about) const {
  for (int attempt = 0;; ++attempt) {
    impl::Response response = co_await send(name[attempt], request, attempt, about);
    const bool settled = response.status != 0 && response.status != 429 && response.status < 500;
    if (settled || attempt + 1 == attempts()) co_return response;
    co_await stage_.sleep(wait_after(response, 1s * (attempt + 1)));
  }
}

Duration Client::wait_after(const impl::Response& response, Duration otherwise,
                            std::uint32_t repeats) const {
  // A bot retries rapidly at first and then at a fixed interval, ignoring Retry-After.
  constexpr std::uint32_t burst = 30;
  if (actor_.role == traces::Role::bot) return repeats < burst ? Duration(100ms) : 15s;
  return response.retry_after.value_or(otherwise);
}

void Client::leave() const {
  stage_.record({.kind = traces::Kind::left, .actor = actor_, .buyer = actor_.number});
}

}  // namespace lastseat::sim
