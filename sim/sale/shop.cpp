#include "sim/sale/shop.hpp"

#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {

impl::NewEvent new_event_of(const Scenario& scenario, impl::EventId event) {
  const Scenario::Sale& sale = scenario.sale;
  const bool counted = sale.stock == Scenario::Sale::Stock::counted;
  impl::NewEvent terms{.event = event,
                       .capacity = counted ? sale.seats : 0,
                       .price = impl::Money{sale.price},
                       .hold_for = sale.hold_for,
                       .limit = sale.limit,
                       .release_on_decline = sale.on_decline == Scenario::Sale::OnDecline::release,
                       .map_lag = sale.map_lag,
                       .room_size = sale.room_size,
                       .room_lease = sale.room_lease};
  for (std::uint32_t seat = 1; !counted && seat <= sale.seats; ++seat) {
    terms.seat_codes.push_back(seat_code(seat));
  }
  return terms;
}

impl::Request Shop::hold_request(Name order, std::uint32_t first, std::uint32_t count) const {
  impl::HoldRequest hold{.event = event, .quantity = counted() ? count : 0};
  for (std::uint32_t offset = 0; !counted() && offset < count; ++offset) {
    hold.seat_codes.push_back(seat_code(first + offset));
  }
  return {.idempotency_key = id_text("k_", order.hash), .body = std::move(hold)};
}

Task<Shop::Turn> Shop::poll_room(const Client& client, Name name, std::uint32_t poll,
                                 Instant give_up) const {
  impl::Request request{.body = impl::QueueRequest{event}};
  const impl::Response response = co_await client.send(name[poll], std::move(request), poll);
  if (response.status == 410) co_return Turn{Admission::sold_out};
  if (response.queue && response.queue->admitted) co_return Turn{Admission::admitted};
  if (stage.now() >= give_up) co_return Turn{Admission::gave_up};
  co_return Turn{Admission::waiting, client.wait_after(response, 5s, poll)};
}

Task<Shop::Admission> Shop::wait_in_room(const Client& client, Name name, Duration patience) const {
  if (scenario.sale.room_size == 0) co_return Admission::admitted;
  const Instant give_up = stage.now() + patience;
  for (std::uint32_t poll = 0;; ++poll) {
    const Turn turn = co_await poll_room(client, name, poll, give_up);
    if (turn.admission != Admission::waiting) co_return turn.admission;
    co_await stage.sleep(turn.wait);
  }
}

Task<int> Shop::pay(const Client& client, Name name, impl::BookingId booking, std::string_view card,
                    bool on_page, Duration typing) const {
  impl::Request request{.body = impl::PaymentRequest{booking}};
  if (!on_page || !stage.offers(request))
    request.body = impl::PaymentRequest{booking, std::string(card)};
  const impl::Response response = co_await client.insist(name, std::move(request));
  if (response.status / 100 != 2 || !response.payment ||
      response.payment->status != impl::PaymentStatus::requires_payment_method) {
    co_return response.status;
  }
  co_await stage.sleep(typing);
  impl::ProviderCall confirm{.operation = impl::ProviderCall::Operation::confirm_payment,
                             .payment = response.payment->id,
                             .payment_method = std::string(card)};
  impl::ProviderReply reply = co_await provider(name / "page", confirm);
  for (int tries = 1; reply.status == 429 && tries < client.attempts(); ++tries) {
    co_await stage.sleep(1s);
    reply = co_await provider((name / "page")[tries], confirm);
  }
  co_return reply.status;
}

}  // namespace lastseat::sim
