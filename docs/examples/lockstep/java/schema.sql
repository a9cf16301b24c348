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
