// A shop in memory with every optional route but the queue. $BUG names one bug to plant in it.
// usage: BUG=name node rigged_shop.mjs
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { isSigned } from "../../docs/examples/node-service/provider.mjs";

const bug = (name) => process.env.BUG === name;
const now = () => (bug("whole-second-clock") ? Math.floor(Date.now() / 1000) * 1000 : Date.now());
const [sales, bookings, tickets] = [[], [], []];
const holdsByKey = new Map();
const eventsSeen = new Set();
const unfinished = new Set();

async function stripe(path, form, key) {
  const response = await fetch(process.env.PROVIDER_URL + path, {
    method: form ? "POST" : "GET",
    headers: { Authorization: "Bearer sk_test_x", ...(key && { "Idempotency-Key": key }) },
    body: form && new URLSearchParams(form),
    signal: AbortSignal.timeout(10_000),
  });
  const body = await response.json();
  if (response.status >= 500 || response.status === 429) throw new Error("the provider failed");
  return body;
}

const valid = (booking) => booking.tickets.filter((ticket) => !ticket.voided);
const isHeld = (booking) =>
  !booking.paid &&
  !booking.released &&
  !booking.sale.cancelled &&
  now() < booking.expiresAt - (bug("hold-ends-early") ? 1500 : 0);

function view(booking) {
  const unsold = booking.paid ? "refunded" : isHeld(booking) ? "held" : "released";
  return {
    bookingId: booking.id,
    status: valid(booking).length > 0 ? "sold" : unsold,
    expiresAt: new Date(booking.expiresAt).toISOString(),
    tickets: booking.tickets.map(({ ticketId, seatCode, voided }) => ({
      ticketId,
      seatCode,
      voided,
    })),
  };
}

function isTaken(sale, seat) {
  const taker = sale.seats.get(seat);
  if (!taker) return false;
  if (taker.paid) {
    const kept = bug("refunded-seat-stays-taken") ? taker.tickets : valid(taker);
    return kept.some((ticket) => ticket.seatCode === seat) && !bug("sold-seat-is-free");
  }
  if (taker.released && bug("released-seat-stays-taken")) return true;
  return bug("holds-never-lapse") ? !taker.released : isHeld(taker);
}

async function hold({ body, user, key }) {
  const sale = sales[body.eventId - 1];
  const asked = body.seatCodes ?? [body.seatCode];
  const seats = bug("seat-named-twice") ? asked : [...new Set(asked)];
  const name = bug("keys-are-global") ? key : `${user} ${key}`;
  const earlier = bug("double-click-books-twice") ? undefined : holdsByKey.get(name);
  if (earlier) return [isHeld(earlier) ? 201 : 409, view(earlier)];
  if (sale.cancelled && !bug("sells-after-cancel")) return [409, { error: "cancelled" }];
  const owned = [...sale.seats].filter(
    ([seat, taker]) => taker?.user === user && isTaken(sale, seat),
  );
  const counted = bug("limit-counts-only-holds") ? owned.filter(([, b]) => !b.paid) : owned;
  if (sale.limit && counted.length + seats.length > sale.limit) return [409, { error: "limit" }];
  const checked = bug("checks-only-first-seat") ? seats.slice(0, 1) : seats;
  const ownHold = (seat) => sale.seats.get(seat)?.user === user && isHeld(sale.seats.get(seat));
  const mayRetake = (seat) => bug("double-click-books-twice") && ownHold(seat);
  if (checked.some((seat) => isTaken(sale, seat) && !mayRetake(seat)))
    return [bug("conflict-as-500") ? 500 : 409, { error: "seat_taken" }];
  if (bug("read-then-write")) await sleep(5);
  const expiresAt = now() + (bug("short-hold") ? sale.holdFor / 2 : sale.holdFor);
  const booking = { id: bookings.length + 1, user, sale, seats, expiresAt, tickets: [], debts: [] };
  bookings.push(booking);
  holdsByKey.set(name, booking);
  for (const seat of seats) sale.seats.set(seat, booking);
  return [201, view(booking)];
}

function owe(booking, amount) {
  booking.debts.push({ amount, reference: `${booking.id}-${booking.debts.length}` });
  unfinished.add(booking);
}

function fulfil(booking, again = false) {
  if (booking.paid && !again) return;
  const honoured = again || isHeld(booking) || bug("late-payment-confirms");
  booking.paid = true;
  if (honoured && !bug("refunds-in-place-of-tickets")) {
    for (const seatCode of bug("one-ticket-per-order")
      ? booking.seats.slice(0, 1)
      : booking.seats) {
      const ticket = { ticketId: tickets.length + 1, seatCode, voided: false, booking };
      tickets.push(ticket);
      booking.tickets.push(ticket);
      booking.sale.seats.set(seatCode, booking);
    }
  } else if (!bug("keeps-late-money")) {
    owe(booking, booking.amount - (bug("refund-keeps-a-fee") ? 100 : 0));
  }
}

async function pay(booking, method) {
  if (!isHeld(booking)) return [409, { error: "hold_over" }];
  booking.amount = booking.sale.price * (bug("charges-for-one-seat") ? 1 : booking.seats.length);
  if (bug("payment-per-click")) booking.creating = undefined;
  booking.creating ??= stripe("/v1/payment_intents", {
    amount: booking.amount,
    currency: bug("wrong-currency") ? "jpy" : "usd",
    "metadata[booking_id]": booking.id,
  });
  let intent = await booking.creating.catch((error) => {
    booking.creating = undefined;
    throw error;
  });
  booking.payment = intent.id;
  unfinished.add(booking);
  if (bug("ticket-before-payment")) fulfil(booking);
  if (method) {
    const key = bug("booking-id-as-key") ? `booking-${booking.id}` : undefined;
    intent = await stripe(
      `/v1/payment_intents/${intent.id}/confirm`,
      { payment_method: method },
      key,
    );
    if (intent.error?.type === "idempotency_error") return [400, { error: "payment_failed" }];
    if (intent.error?.code === "card_declined") {
      booking.released ||= booking.sale.onDecline === "release";
      return [402, { error: "card_declined" }];
    }
    intent = intent.error?.payment_intent ?? intent;
  }
  return [200, { paymentId: intent.id, paymentStatus: intent.status }];
}

async function askProvider(booking) {
  if (!booking.payment || booking.paid || booking.closed) return;
  const path = `/v1/payment_intents/${booking.payment}`;
  const { status } = await stripe(path);
  if (status === "succeeded") fulfil(booking);
  booking.closed = status === "canceled";
  if (status === "requires_payment_method" && !isHeld(booking)) await stripe(`${path}/cancel`, {});
}

async function payDebts(booking) {
  for (const debt of booking.debts.filter((each) => !each.sent)) {
    const listed = await stripe(`/v1/refunds?payment_intent=${booking.payment}`);
    const made = listed.data.some((refund) => refund.metadata.reference === debt.reference);
    debt.sent = bug("refund-is-tried-once");
    const form = { payment_intent: booking.payment, "metadata[reference]": debt.reference };
    if (!made) await stripe("/v1/refunds", { ...form, amount: debt.amount });
    debt.sent = true;
  }
}

function webhook({ raw, body, signature }) {
  if (!isSigned(signature, raw) && !bug("trusts-any-signature")) return [400, {}];
  if (bug("refuses-webhooks")) return [400, {}];
  const intent = body.data.object;
  const booking = bookings[intent.metadata?.booking_id - 1];
  if (!booking || (booking.payment !== intent.id && !bug("trusts-any-booking-id")))
    return [200, {}];
  const again =
    bug("deduplicates-by-event") && !eventsSeen.has(body.id) && valid(booking).length > 0;
  eventsSeen.add(body.id);
  if (body.type === "payment_intent.succeeded") fulfil(booking, again);
  if (body.type === "payment_intent.payment_failed" && bug("stale-failure-voids"))
    for (const ticket of booking.tickets) ticket.voided = true;
  return [200, {}];
}

function takeBack(ticket, refunds) {
  if (ticket.voided) return;
  ticket.voided = !bug("refund-leaves-ticket-valid");
  if (refunds) owe(ticket.booking, ticket.booking.sale.price);
}

const own = (route) => (request) => {
  const booking = bookings[request.id - 1];
  const allowed = booking?.user === request.user || (booking && bug("anyone-may-use-a-booking"));
  return allowed ? route(booking, request.body) : [404, { error: "no_such_booking" }];
};

const routes = {
  "GET /healthz": () => [200, {}],
  "POST /api/admin/events": ({ body }) => {
    const seats = new Map(body.seatCodes.map((code) => [code, undefined]));
    return [
      201,
      { eventId: sales.push({ ...body, seats, holdFor: parseInt(body.holdFor) * 1000 }) },
    ];
  },
  "POST /api/admin/events/ID/cancel": ({ id }) => {
    sales[id - 1].cancelled = true;
    for (const ticket of tickets.filter((each) => each.booking.sale === sales[id - 1]))
      takeBack(ticket, !bug("cancel-refunds-nobody"));
    return [200, {}];
  },
  "POST /api/admin/tickets/ID/refund": ({ id }) => {
    takeBack(tickets[id - 1], true);
    return [200, {}];
  },
  "GET /api/events/ID/seats": ({ id }) => {
    const sale = sales[id - 1];
    const available = (seat) => bug("map-shows-all-free") || !isTaken(sale, seat);
    const seats = [...sale.seats.keys()].map((seatCode) => ({
      seatCode,
      available: available(seatCode),
    }));
    return [200, { seats }];
  },
  "POST /api/bookings/holds": hold,
  "POST /api/webhooks/payments": webhook,
  "GET /api/bookings/ID": own((booking) => [200, view(booking)]),
  "DELETE /api/bookings/ID": own((booking) => {
    if (bug("release-is-always-429")) return [429, {}];
    if (valid(booking).length > 0) return [409, { error: "already_sold" }];
    booking.released = true;
    return [200, view(booking)];
  }),
  "POST /api/bookings/ID/payment": own((booking, body) => pay(booking, body.paymentMethod)),
  "POST /api/bookings/ID/return": own(async (booking) => {
    await askProvider(booking);
    return [200, view(booking)];
  }),
};

const server = createServer(async (request, response) => {
  const raw = await text(request);
  const route = routes[`${request.method} ${request.url.replace(/\d+/, "ID")}`];
  const [status, body] = await Promise.resolve(
    route?.({
      id: Number(/\d+/.exec(request.url)?.[0]),
      raw,
      body: JSON.parse(raw || "{}"),
      user: request.headers["x-user-id"],
      key: request.headers["idempotency-key"],
      signature: request.headers["stripe-signature"],
    }) ?? [404, {}],
  ).catch(() => [503, { error: "provider_unavailable" }]);
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
});
server.listen(0, "127.0.0.1", () => {
  console.log(`listening on http://127.0.0.1:${server.address().port}`);
});

async function followUp(booking) {
  if (!isHeld(booking) && !bug("never-asks-the-provider")) await askProvider(booking);
  await payDebts(booking);
  if ((booking.paid || booking.closed) && booking.debts.every((debt) => debt.sent))
    unfinished.delete(booking);
}

setInterval(() => {
  for (const booking of unfinished) {
    booking.round ??= followUp(booking)
      .catch(() => {})
      .finally(() => (booking.round = undefined));
  }
}, 500);
