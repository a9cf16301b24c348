// What each route does.
import { randomUUID } from "node:crypto";

import { pool } from "./database.mjs";
import { holdIfFree } from "./holds.mjs";
import { checkPayment, fulfil, startPayment } from "./payments.mjs";
import { isSigned } from "./provider.mjs";

/** @typedef {import("./payments.mjs").Booking} Booking */
/** @typedef {{id: number, body: string, header: (name: string) => string}} Request */
/** @typedef {[status: number, body: object]} Reply */
/** @typedef {(request: Request) => Promise<Reply>} Route */

/** @param {Booking} booking */
function view({ id, code, status, expires_at }) {
  const tickets = status === "sold" ? [{ ticketId: id, seatCode: code }] : [];
  return { bookingId: id, status, expiresAt: expires_at, tickets };
}

/**
 * @param {number} id
 * @returns {Promise<Booking & {user_id: string}>}
 */
async function load(id) {
  return (await pool.query("SELECT * FROM current_bookings WHERE id = $1", [id])).rows[0];
}

/** @type {Route} */
async function createEvent({ body, header }) {
  const token = process.env.LASTSEAT_ADMIN_TOKEN;
  if (!token || header("authorization") !== `Bearer ${token}`) return [401, { error: "bad_token" }];
  const { seatCodes, price = 5000, holdFor = "10m", limit, onDecline, roomSize } = JSON.parse(body);
  if (!Array.isArray(seatCodes) || limit || roomSize || onDecline === "release") {
    return [400, { error: "not_offered" }];
  }
  const { rows } = await pool.query(
    `WITH event AS (INSERT INTO events (price, hold_for) VALUES ($1, $2) RETURNING id),
     seats AS (INSERT INTO seats (event_id, code) SELECT id, unnest($3::text[]) FROM event)
     SELECT id FROM event`,
    [price, holdFor, seatCodes],
  );
  return [201, { eventId: rows[0].id }];
}

/** @type {Route} */
async function seatMap({ id }) {
  const { rows } = await pool.query(
    `SELECT code AS "seatCode", NOT EXISTS (SELECT FROM taken_seats WHERE seat_id = id) AS available
     FROM seats WHERE event_id = $1 ORDER BY id`,
    [id],
  );
  return rows.length > 0 ? [200, { seats: rows }] : [404, { error: "no_such_event" }];
}

/** @type {Route} */
async function holdSeat({ body, header }) {
  const user = header("x-user-id");
  if (!user) return [401, { error: "no_user" }];
  const { eventId, seatCode } = JSON.parse(body);
  if (!seatCode) return [400, { error: "one_seat_only" }];
  const seats = await pool.query(
    `SELECT seats.id, hold_for::text FROM seats JOIN events ON events.id = event_id
     WHERE event_id = $1 AND code = $2`,
    [eventId, seatCode],
  );
  const [seat] = seats.rows;
  if (!seat) return [404, { error: "no_such_seat" }];

  const key = header("idempotency-key") || randomUUID();
  await holdIfFree({ seatId: seat.id, holdFor: seat.hold_for, user, key });
  // The booking may be this request's, or that of an earlier copy.
  const bookings = await pool.query(
    "SELECT * FROM current_bookings WHERE user_id = $1 AND idempotency_key = $2",
    [user, key],
  );
  const [booking] = bookings.rows;
  if (!booking) return [409, { error: "seat_taken" }];
  if (booking.seat_id !== seat.id) return [422, { error: "key_reused" }];
  return booking.status === "held" ? [201, view(booking)] : [409, { error: "hold_over" }];
}

/** @type {Route} */
async function receiveWebhook({ body, header }) {
  if (!isSigned(header("stripe-signature"), body)) return [400, { error: "bad_signature" }];
  const { type, data } = JSON.parse(body);
  if (type === "payment_intent.succeeded") await fulfil(data.object.id);
  return [200, {}];
}

/**
 * @param {(booking: Booking) => Promise<Reply>} route
 * @returns {Route}
 */
function forOwner(route) {
  return async ({ id, header }) => {
    const booking = await load(id);
    return booking?.user_id === header("x-user-id")
      ? route(booking)
      : [404, { error: "no_such_booking" }];
  };
}

/** @type {Record<string, Route>} */
export const routes = {
  "GET /healthz": async () => [200, {}],
  "POST /api/admin/events": createEvent,
  "GET /api/events/ID/seats": seatMap,
  "POST /api/bookings/holds": holdSeat,
  "POST /api/webhooks/payments": receiveWebhook,
  "GET /api/bookings/ID": forOwner(async (booking) => [200, view(booking)]),
  "DELETE /api/bookings/ID": forOwner(async ({ id }) => {
    await pool.query("UPDATE bookings SET status = 'released' WHERE id = $1 AND status = 'held'", [
      id,
    ]);
    const booking = await load(id);
    return booking.status === "sold" ? [409, { error: "already_sold" }] : [200, view(booking)];
  }),
  // The buyer confirms the payment at the provider, as a browser does with Stripe.js.
  "POST /api/bookings/ID/payment": forOwner(async (booking) => {
    if (booking.status !== "held") return [409, { error: "hold_over" }];
    const { payment_id, client_secret } = await startPayment(booking);
    return [200, { paymentId: payment_id, clientSecret: client_secret }];
  }),
  "POST /api/bookings/ID/return": forOwner(async (booking) => {
    if (booking.payment_id && booking.status !== "sold") await checkPayment(booking);
    return [200, view(await load(booking.id))];
  }),
};
