CREATE TABLE events (
  id serial PRIMARY KEY,
  price integer NOT NULL CHECK (price > 0),
  hold_for interval NOT NULL CHECK (hold_for > '0')
);

CREATE TABLE seats (
  id serial PRIMARY KEY,
  event_id integer NOT NULL REFERENCES events,
  code text NOT NULL,
  UNIQUE (event_id, code)
);

CREATE TABLE bookings (
  id serial PRIMARY KEY,
  seat_id integer NOT NULL REFERENCES seats,
  user_id text NOT NULL,
  idempotency_key text NOT NULL,
  status text NOT NULL DEFAULT 'held', -- or sold, released, refunded
  expires_at timestamptz NOT NULL,
  payment_id text UNIQUE,
  client_secret text,
  payment_undone boolean NOT NULL DEFAULT false, -- The provider has cancelled or refunded it.
  UNIQUE (user_id, idempotency_key)
);
CREATE INDEX ON bookings (seat_id);
CREATE INDEX ON bookings (id) WHERE payment_id IS NOT NULL AND status <> 'sold' AND NOT payment_undone;

-- Nothing is written when a hold lapses. now() would be the time before any wait for a lock.
CREATE VIEW current_bookings AS
SELECT b.id, seat_id, code, price, user_id, idempotency_key, expires_at,
  payment_id, client_secret, payment_undone,
  CASE WHEN status = 'held' AND expires_at <= statement_timestamp() THEN 'released' ELSE status END AS status
FROM bookings b JOIN seats s ON s.id = seat_id JOIN events e ON e.id = event_id;

CREATE VIEW taken_seats AS
SELECT seat_id FROM bookings
WHERE status = 'sold' OR (status = 'held' AND expires_at > statement_timestamp());
