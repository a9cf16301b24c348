#include "impl/routes/routes.hpp"

#include <optional>
#include <utility>

#include "impl/payments/refunds.hpp"
#include "impl/payments/reversals.hpp"
#include "impl/payments/settlement.hpp"
#include "impl/payments/tickets.hpp"
#include "impl/service/best_effort.hpp"
#include "impl/service/bookings.hpp"
#include "impl/service/replies.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

namespace {

Task<Response> answer(Context context, const Request& request, const HoldRequest& asked) {
  Hold hold{.event = asked.event,
            .user = request.user,
            .key = request.idempotency_key,
            .asked = asked,
            .quantity = asked.seat_codes.empty() ? asked.quantity : std::ssize(asked.seat_codes)};
  if (hold.key.empty()) hold.key = context.runtime.token();
  return context.parts.stock->hold(context, std::move(hold));
}

Task<Response> answer_owner(Context context, const Booking& booking, const BookingRequest&) {
  return show(context, booking, reply(200));
}

Task<Response> answer_owner(Context context, const Booking& booking, const ReleaseRequest&) {
  Booking after = booking;
  const bool released = co_await release(context, booking);
  if (released) {
    after.status = "RELEASED";
  } else if (!booking.settled()) {
    after = co_await load_booking(context, booking.id);
  }
  Response response = after.status == "SOLD" ? reply(409, "already_sold") : reply(200);
  co_return co_await show(context, after, std::move(response));
}

Task<Response> answer_owner(Context context, const Booking& booking, const PaymentRequest& asked) {
  if (booking.held()) return context.parts.checkout->pay(context, booking, asked.payment_method);
  return show(context, booking, reply(409, "hold_over"));
}

// A return from the payment page does not prove payment, so the provider is asked.
Task<Response> answer_owner(Context context, const Booking& booking, const ReturnRequest&) {
  Response response = reply(200);
  if (!booking.payment_open) co_return co_await show(context, booking, std::move(response));

  const ProviderReply news = co_await retrieve_payment(context, booking.payment);
  if (!news.ok()) co_return try_again("provider_unavailable");
  response.payment = news.payment;
  if (news.payment.paid()) {
    co_await settle(context, booking, news.payment);
  } else if (news.payment.declined) {
    co_await decline(context, booking);
  }
  const Booking after = co_await load_booking(context, booking.id);
  co_return co_await show(context, after, std::move(response));
}

// Somebody else's booking looks just like one that does not exist.
template <class Body>
  requires requires(Body body) { body.booking; }
Task<Response> answer(Context context, const Request& request, const Body& asked) {
  const std::optional<Booking> booking = co_await find_booking(context, asked.booking);
  if (!booking || booking->user != request.user) co_return reply(404, "no_such_booking");
  co_return co_await answer_owner(context, *booking, asked);
}

Task<Response> answer(Context context, const Request&, const Webhook& webhook) {
  if (webhook.type == Webhook::Type::payment_succeeded) {
    co_await context.parts.webhook->paid(context, webhook);
  } else if (webhook.type == Webhook::Type::payment_authorized) {
    co_await settle(context, webhook.payment);
  } else if (webhook.type == Webhook::Type::payment_failed) {
    co_await context.parts.webhook->declined(context, webhook);
  } else if (webhook.type == Webhook::Type::refund_failed) {
    co_await refund_failed(context, webhook.refund);
  } else if (webhook.type == Webhook::Type::refund_created ||
             webhook.type == Webhook::Type::dispute_created) {
    co_await notice_reversal(context, webhook);
  }
  co_return reply(200);
}

Task<Response> answer(Context context, const Request&, const SeatMapRequest& asked) {
  std::optional<std::vector<SeatView>> seats =
      co_await context.parts.seat_map->read(context, asked.event);
  if (!seats) co_return reply(404, "no_such_event");
  Response response = reply(200);
  response.seats = std::move(*seats);
  co_return response;
}

// A design with a waiting room answers these at its gate.
Task<Response> answer(Context, const Request&, const QueueRequest&) {
  co_return reply(404, "no_waiting_room");
}

Task<Response> answer(Context context, const Request&, const NewEvent& event) {
  Transaction tx = co_await context.database.begin();
  NewEvent made = event;
  for (bool inserted = false; !inserted;) {
    if (event.event == EventId{}) {
      const Result next = co_await tx.run("SELECT coalesce(max(id), 0) + 1 FROM events");
      made.event = EventId{next.row().integer(0)};
    }
    const Result row = co_await tx.run(
        "INSERT INTO events (id, price, hold_for, buyer_limit, release_on_decline, map_lag, "
        "room_size, room_lease) VALUES ($1, $2, $3, $4, $5, $6, $7, $8) "
        "ON CONFLICT (id) DO NOTHING",
        made.event, made.price, made.hold_for, made.limit, made.release_on_decline, made.map_lag,
        made.room_size, made.room_lease);
    inserted = !row.empty();
    if (!inserted && event.event != EventId{}) co_return reply(409, "event_exists");
  }
  co_await context.parts.stock->open(context, tx, made);
  for (const Gate* gate : context.parts.gates) co_await gate->open(tx, made);
  co_await tx.commit();
  Response response = reply(201);
  response.event = made.event;
  co_return response;
}

Task<Response> answer(Context context, const Request&, const CancelEventRequest& asked) {
  const bool known = co_await context.parts.cancellation->cancel(context, asked.event);
  co_return known ? reply(202) : reply(404, "no_such_event");
}

Task<Response> answer(Context context, const Request&, const RefundTicketRequest& asked) {
  const bool known = co_await start_voiding(context, asked.ticket);
  if (!known) co_return reply(404, "no_such_ticket");
  const bool finished = co_await best_effort(follow_up_ticket(context, asked.ticket));
  co_return reply(finished ? 200 : 202);
}

}  // namespace

Task<Response> route(Context context, const Request& request) {
  return std::visit([&](const auto& body) { return answer(context, request, body); }, request.body);
}

}  // namespace lastseat::impl
