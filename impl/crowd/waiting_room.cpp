#include "impl/crowd/waiting_room.hpp"

#include <algorithm>
#include <variant>

#include "impl/crowd/room_memory.hpp"
#include "impl/service/replies.hpp"

namespace lastseat::impl {

namespace {

constexpr Duration longest_wait = std::chrono::hours(1);

Response sold_out(RoomMemory memory) {
  memory.note_sold_out();
  return reply(410, "sold_out");
}

// The last column is the visitor's place, if they still have one.
Task<Result> look_at_room(Database& database, EventId event, const std::string& user) {
  return database.run(
      "SELECT size, lease, front, sold_out, next_round, now(), (SELECT place FROM places "
      "WHERE event_id = $1 AND user_id = $2 AND lease_ends > now()) FROM rooms WHERE event_id = $1",
      event, user);
}

Room room_from(EventId event, const Row& row) {
  return {.event = event,
          .size = row.integer(0),
          .lease = row.duration(1),
          .front = row.integer(2),
          .sold_out = row.boolean(3),
          .round_due = row.instant(4) <= row.instant(5),
          .now = row.instant(5)};
}

// A buyer has one place, however many tabs they open. No row comes back if they have it.
Task<Result> join_line(Database& database, EventId event, const std::string& user,
                       const Offer& offer) {
  return database.run(
      "INSERT INTO places (event_id, user_id, lease_ends) VALUES ($1, $2, now() + $3) "
      "ON CONFLICT (user_id, event_id) DO UPDATE SET place = excluded.place, state = 'WAITING', "
      "lease_ends = excluded.lease_ends WHERE places.lease_ends <= now() "
      "RETURNING place, state, lease_ends",
      event, user, offer.wait + offer.lease);
}

// An admission's lease starts when the visitor hears of it, and asking again does not extend it.
// It counts from when the statement runs, or one that was delayed would admit them with a lease
// already over. No row comes back if the lease has just lapsed.
Task<Result> renew_place(Database& database, const Room& room, const std::string& user,
                         Duration wait) {
  return database.run(
      "UPDATE places SET state = CASE WHEN state = 'CALLED' THEN 'INSIDE' ELSE state END, "
      "lease_ends = CASE WHEN state = 'CALLED' THEN now() + $3 "
      "WHEN state = 'WAITING' AND lease_ends < now() + $4 THEN now() + $4 ELSE lease_ends END "
      "WHERE event_id = $1 AND user_id = $2 AND lease_ends > now() "
      "RETURNING place, state, lease_ends",
      room.event, user, room.lease, wait + room.lease);
}

Response tell_place(const Row& place, Duration wait) {
  Response response = reply(200);
  response.queue = QueueView{place.integer(0), place.text(1) == "INSIDE", place.instant(2)};
  if (!response.queue->admitted) response.retry_after = wait;
  return response;
}

Response place_newcomer(RoomMemory memory, const Row& place, const Offer& offer) {
  memory.note_back(place.integer(0));
  return tell_place(place, offer.wait);
}

// The retry of a hold that was granted must get its booking, even once the admission is over.
Task<bool> may_hold(Database& database, EventId event, const Request& request) {
  const Result room = co_await database.run(
      "SELECT (SELECT place FROM places WHERE event_id = $1 AND user_id = $2 "
      "AND state = 'INSIDE' AND lease_ends > now()), "
      "(SELECT id FROM bookings WHERE user_id = $2 AND hold_key = $3) FROM rooms "
      "WHERE event_id = $1",
      event, request.user, request.idempotency_key);
  co_return room.empty() || !room.row().is_null(0) || !room.row().is_null(1);
}

// Whoever pays for a booking, or gives it up, has finished choosing.
std::optional<BookingId> finished_with(const Request& request) {
  if (const auto* payment = std::get_if<PaymentRequest>(&request.body)) return payment->booking;
  if (const auto* release = std::get_if<ReleaseRequest>(&request.body)) return release->booking;
  return std::nullopt;
}

}  // namespace

std::vector<Migration> WaitingRoom::migrations() const {
  Migration room{
      "waiting-room-1",
      {"CREATE TABLE rooms (event_id bigint PRIMARY KEY REFERENCES events (id), "
       "size integer NOT NULL, lease interval NOT NULL, front bigint NOT NULL DEFAULT 0, "
       "sold_out boolean NOT NULL DEFAULT false, next_round timestamptz NOT NULL DEFAULT now())",

       // WAITING, CALLED (admitted, but not yet told so) or INSIDE.
       "CREATE TABLE places (user_id text NOT NULL, event_id bigint NOT NULL, place bigserial, "
       "state text NOT NULL DEFAULT 'WAITING', lease_ends timestamptz NOT NULL, "
       "PRIMARY KEY (user_id, event_id))",
       "CREATE INDEX places_in_line ON places (event_id, place)"}};
  return {room};
}

Task<void> WaitingRoom::open(Transaction& tx, const NewEvent& event) const {
  if (event.room_size == 0) co_return;
  co_await tx.run("INSERT INTO rooms (event_id, size, lease) VALUES ($1, $2, $3)", event.event,
                  event.room_size, event.room_lease);
}

Task<std::optional<Response>> WaitingRoom::intercept(Context context,
                                                     const Request& request) const {
  if (const auto* queue = std::get_if<QueueRequest>(&request.body)) {
    const RoomMemory memory(context.runtime, queue->event);
    if (memory.just_sold_out()) co_return reply(410, "sold_out");
    if (const std::optional<Offer> offer = memory.offer_in_rush()) {
      const Result joined =
          co_await join_line(context.database, queue->event, request.user, *offer);
      if (!joined.empty()) co_return place_newcomer(memory, joined.row(), *offer);
    }
    co_return co_await visit(context, queue->event, request.user);
  }
  if (const auto* hold = std::get_if<HoldRequest>(&request.body)) {
    const bool admitted = co_await may_hold(context.database, hold->event, request);
    if (!admitted) co_return reply(403, "not_admitted");
  } else if (const std::optional<BookingId> booking = finished_with(request)) {
    co_await context.database.run(
        "DELETE FROM places WHERE user_id = $1 AND state = 'INSIDE' "
        "AND event_id = (SELECT event_id FROM bookings WHERE id = $2 AND user_id = $1)",
        request.user, *booking);
  }
  co_return std::nullopt;
}

Task<void> WaitingRoom::drop_lapsed(Transaction& tx, EventId event, std::int64_t front) const {
  co_await tx.run("DELETE FROM places WHERE event_id = $1 AND place <= $2 AND lease_ends <= now()",
                  event, front);
}

// Goes round again only if the visitor's row changed between two statements.
Task<std::optional<Response>> WaitingRoom::visit(Context context, EventId event,
                                                 const std::string& user) const {
  const RoomMemory memory(context.runtime, event);
  while (true) {
    const Result found = co_await look_at_room(context.database, event, user);
    if (found.empty()) co_return std::nullopt;
    Room room = room_from(event, found.row());
    if (room.sold_out && !room.round_due) co_return sold_out(memory);
    room.sold_out = false;

    std::int64_t place = found.row().is_null(6) ? 0 : found.row().integer(6);
    if (place == 0) {
      // A newcomer's place is not known yet, but it will be near the last that was handed out here.
      const Offer offer{wait_for(room, memory.back()), room.lease};
      if (offer.wait > poll_) memory.note_rush(offer);
      const Result joined = co_await join_line(context.database, event, user, offer);
      if (joined.empty()) continue;
      Response placed = place_newcomer(memory, joined.row(), offer);
      if (!room.round_due) co_return placed;
      place = joined.row().integer(0);
    }
    if (room.round_due) co_await admit_next(context, *this, room);
    if (room.sold_out) co_return sold_out(memory);

    const Duration wait = wait_for(room, place);
    const Result renewed = co_await renew_place(context.database, room, user, wait);
    if (!renewed.empty()) co_return tell_place(renewed.row(), wait);
  }
}

// The poll interval grows with the distance from the front, so a long line adds little load.
Duration WaitingRoom::wait_for(const Room& room, std::int64_t place) const {
  const std::int64_t roomfuls_ahead = std::max<std::int64_t>(place - room.front - 1, 0) / room.size;
  return poll_ * std::max<std::int64_t>(std::min(1 + roomfuls_ahead, longest_wait / poll_), 1);
}

}  // namespace lastseat::impl
