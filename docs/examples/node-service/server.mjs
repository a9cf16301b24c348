// A small ticket shop with the routes that `lastseat drive` needs, and no dependencies.
// usage: node server.mjs buggy|mended [PORT]
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { isSigned, ProviderError } from "./provider.mjs";
import * as shop from "./shop.mjs";
import * as buggy from "./webhook-buggy.mjs";
import * as mended from "./webhook-mended.mjs";

/** @typedef {{id: number, body: string, header: (name: string) => string}} Request */
/** @typedef {[status: number, body: object]} Reply */
/** @typedef {(request: Request) => Reply | Promise<Reply>} Route */

const [variant, port = "3000"] = process.argv.slice(2);
if (variant !== "buggy" && variant !== "mended") {
  console.error("usage: node server.mjs buggy|mended [PORT]");
  process.exit(2);
}
const { paymentSucceeded } = { buggy, mended }[variant];

/** @type {Map<string, shop.Booking>} By user and idempotency key. */
const holdsByKey = new Map();

/** @param {shop.Booking} booking */
function view(booking) {
  return {
    bookingId: booking.id,
    status: shop.statusOf(booking),
    expiresAt: new Date(booking.expiresAt).toISOString(),
    tickets: booking.tickets.map((ticketId) => ({ ticketId, seatCode: booking.seat })),
  };
}

/** @type {Route} */
function createEvent({ body, header }) {
  const token = process.env.LASTSEAT_ADMIN_TOKEN;
  if (!token || header("authorization") !== `Bearer ${token}`) return [401, { error: "bad_token" }];
  const { seatCodes, price, holdFor } = JSON.parse(body);
  const [, count, unit] = /^(\d+)(ms|s|m|h)$/.exec(holdFor) ?? [];
  const unitMs = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 }[unit];
  if (!unitMs || !Array.isArray(seatCodes)) return [400, { error: "bad_request" }];
  const seats = new Map(seatCodes.map((code) => [code, undefined]));
  return [201, { eventId: shop.sales.push({ price, holdForMs: Number(count) * unitMs, seats }) }];
}

/** @type {Route} */
function holdSeat({ body, header }) {
  const { eventId, seatCode } = JSON.parse(body);
  const sale = shop.sales[eventId - 1];
  if (!sale?.seats.has(seatCode)) return [404, { error: "no_such_seat" }];
  const user = header("x-user-id");
  const key = JSON.stringify([user, header("idempotency-key")]);
  const booking = holdsByKey.get(key) ?? shop.hold(user, sale, seatCode);
  if (!booking) return [409, { error: "seat_taken" }];
  if (header("idempotency-key")) holdsByKey.set(key, booking);
  return [shop.statusOf(booking) === "held" ? 201 : 409, view(booking)];
}

/** @type {Route} */
function seatMap({ id }) {
  const sale = shop.sales[id - 1];
  if (!sale) return [404, { error: "no_such_event" }];
  const seats = [...sale.seats].map(([seatCode, taker]) => ({
    seatCode,
    available: !shop.hasItsSeat(taker),
  }));
  return [200, { seats }];
}

/** @type {Route} */
function receiveWebhook({ body, header }) {
  if (!isSigned(header("stripe-signature"), body)) return [400, { error: "bad_signature" }];
  /** @type {import("./provider.mjs").StripeEvent} */
  const event = JSON.parse(body);
  const intent = event.data.object;
  const booking = shop.bookings[Number(intent.metadata?.booking_id) - 1];
  // Another shop on the same Stripe account may use the same booking numbers.
  if (event.type === "payment_intent.succeeded" && booking?.paymentId === intent.id)
    paymentSucceeded(event.id, booking);
  return [200, {}];
}

/**
 * @param {(booking: shop.Booking) => Reply | Promise<Reply>} route
 * @returns {Route}
 */
function forOwner(route) {
  return ({ id, header }) => {
    const booking = shop.bookings[id - 1];
    return booking?.user === header("x-user-id")
      ? route(booking)
      : [404, { error: "no_such_booking" }];
  };
}

/** @type {Record<string, Route>} */
const routes = {
  "GET /healthz": () => [200, {}],
  "POST /api/admin/events": createEvent,
  "GET /api/events/ID/seats": seatMap,
  "POST /api/bookings/holds": holdSeat,
  "POST /api/webhooks/payments": receiveWebhook,
  "GET /api/bookings/ID": forOwner((booking) => [200, view(booking)]),
  "DELETE /api/bookings/ID": forOwner((booking) => {
    if (shop.statusOf(booking) === "sold") return [409, { error: "already_sold" }];
    booking.released = true;
    return [200, view(booking)];
  }),
  // The buyer confirms the payment at the provider, as a browser does with Stripe.js.
  "POST /api/bookings/ID/payment": forOwner(async (booking) => {
    if (shop.statusOf(booking) !== "held") return [409, { error: "hold_over" }];
    const intent = await shop.startPayment(booking);
    return [200, { paymentId: intent.id, clientSecret: intent.client_secret }];
  }),
  "POST /api/bookings/ID/return": forOwner(async (booking) => {
    await shop.checkPayment(booking);
    return [200, view(booking)];
  }),
};

/**
 * @param {import("node:http").IncomingMessage} request
 * @returns {Promise<Reply>}
 */
async function answer(request) {
  const path = request.url ?? "";
  const route = routes[`${request.method} ${path.replace(/\d+/, "ID")}`];
  if (!route) return [404, { error: "not_found" }];
  try {
    const id = Number(/\d+/.exec(path)?.[0]);
    return await route({
      id,
      body: await text(request),
      header: (name) => String(request.headers[name] ?? ""),
    });
  } catch (error) {
    if (error instanceof SyntaxError) return [400, { error: "bad_request" }];
    if (error instanceof ProviderError) return [503, { error: "provider_unavailable" }];
    console.error(error);
    return [500, { error: "internal_error" }];
  }
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request);
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
});
server.listen(Number(port), "127.0.0.1", () => {
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`listening on http://127.0.0.1:${address.port}`);
});

for (;;) {
  await shop.reconcile();
  await sleep(500);
}
