#include "impl/service/schema.hpp"

namespace lastseat::impl {

std::vector<Migration> core_migrations() {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): long statements span several lines.
  Migration sales{
      "sales-1",
      {"CREATE TABLE events (id bigint PRIMARY KEY, price bigint NOT NULL, "
       "hold_for interval NOT NULL, buyer_limit integer NOT NULL, "
       "release_on_decline boolean NOT NULL, map_lag interval NOT NULL, "
       "room_size integer NOT NULL, room_lease interval NOT NULL, "
       "cancelled boolean NOT NULL DEFAULT false)",

       // AVAILABLE, HELD or SOLD. held_by and hold_key are the booking's user_id and hold_key.
       "CREATE TABLE seats (id bigserial PRIMARY KEY, "
       "event_id bigint NOT NULL REFERENCES events (id), code text NOT NULL, "
       "status text NOT NULL DEFAULT 'AVAILABLE', version bigint NOT NULL DEFAULT 0, "
       "held_by text, hold_key text, hold_expires_at timestamptz, UNIQUE (event_id, code))",
       "CREATE INDEX seats_held ON seats (hold_expires_at) WHERE status = 'HELD'",

       // HELD (even once expired), RELEASED, SOLD or REFUNDED. check_at is set for as long as the
       // payment could still take money that nobody has dealt with.
       "CREATE TABLE bookings (id bigserial PRIMARY KEY, seat_id bigint REFERENCES seats (id), "
       "user_id text NOT NULL, status text NOT NULL DEFAULT 'HELD', "
       "created_at timestamptz NOT NULL DEFAULT now(), event_id bigint NOT NULL, "
       "hold_key text NOT NULL, asked text NOT NULL, quantity integer NOT NULL, "
       "returned integer NOT NULL DEFAULT 0, amount bigint NOT NULL, "
       "expires_at timestamptz NOT NULL, payment_id text, check_at timestamptz, "
       "UNIQUE (user_id, hold_key))",
       "CREATE INDEX bookings_to_check ON bookings (id) WHERE check_at IS NOT NULL",

       // Only groups have rows here; a single seat is the booking's seat_id.
       "CREATE TABLE group_seats (booking_id bigint NOT NULL REFERENCES bookings (id), "
       "seat_id bigint NOT NULL REFERENCES seats (id), PRIMARY KEY (booking_id, seat_id))",

       // A row to lock while a buyer's bookings are counted.
       "CREATE TABLE buyers (event_id bigint NOT NULL, user_id text NOT NULL, "
       "PRIMARY KEY (event_id, user_id))",

       // VALID, VOIDING (the buyer may not have been told) or VOID. mail_at is set until the
       // ticket, or the notice that it is void, has been mailed.
       "CREATE TABLE tickets (id bigserial PRIMARY KEY, "
       "booking_id bigint NOT NULL REFERENCES bookings (id), seat_id bigint REFERENCES seats (id), "
       "event_id bigint NOT NULL, status text NOT NULL DEFAULT 'VALID', mail_at timestamptz)",
       "CREATE INDEX tickets_of_booking ON tickets (booking_id)",
       "CREATE INDEX tickets_of_event ON tickets (event_id)",
       "CREATE INDEX tickets_to_mail ON tickets (id) WHERE mail_at IS NOT NULL",

       // OWED, SENT (it may yet fail), PAID or FAILED. check_at is set until it is one of the last
       // two.
       "CREATE TABLE refunds (id bigserial PRIMARY KEY, "
       "booking_id bigint NOT NULL REFERENCES bookings (id), payment_id text NOT NULL, "
       "amount bigint NOT NULL, status text NOT NULL DEFAULT 'OWED', "
       "attempt integer NOT NULL DEFAULT 0, check_at timestamptz)",
       "CREATE INDEX refunds_to_check ON refunds (id) WHERE check_at IS NOT NULL"}};
  // NOLINTEND(bugprone-suspicious-missing-comma)

  // owed_at is null where its age is unknown. looks counts the checks since it was sent.
  Migration watch{"sales-2",
                  {"ALTER TABLE refunds ADD COLUMN owed_at timestamptz",
                   "ALTER TABLE refunds ADD COLUMN looks integer NOT NULL DEFAULT 0",
                   "CREATE INDEX bookings_by_payment ON bookings (payment_id)"}};
  return {sales, watch};
}

}  // namespace lastseat::impl
