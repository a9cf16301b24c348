// The shop of stripe.toml, on Stripe's library for Node at its default address.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import Stripe from "stripe";

const stripe = new Stripe(process.env.STRIPE_SECRET_KEY);
const { paymentIntents, charges, refunds, customers, checkout } = stripe;
const metadata = { booking_id: 2 };
const order = { amount: 5000, currency: "usd", metadata };
const card = (name) => ({ ...order, payment_method: `pm_card_${name}`, confirm: true });
const visit = (id) => fetch(`${process.env.PROVIDER_URL}/pay/${id}`);

async function flows() {
  const customer = (await customers.create({ email: "zoë@example.com" })).id;
  await customers.update(customer, { name: "Z" });
  assert.equal((await customers.list({ email: "zoë@example.com" })).data[0].name, "Z");

  const { id } = await paymentIntents.create({ ...order, customer });
  await paymentIntents.update(id, { amount: 6000 });
  const expand = ["latest_charge"];
  const paid = await paymentIntents.confirm(id, { payment_method: "pm_card_visa", expand });
  assert.equal(paid.latest_charge.amount, 6000);
  await refunds.create({ charge: paid.latest_charge.id, amount: 100 });
  assert.equal((await charges.retrieve(paid.latest_charge.id)).amount_refunded, 100);
  assert.equal((await paymentIntents.list({ customer })).data.length, 1);

  await assert.rejects(paymentIntents.create(card("chargeDeclined")), { code: "card_declined" });
  const manual = { ...card("visa"), capture_method: "manual" };
  const [kept, dropped] = [
    await paymentIntents.create(manual),
    await paymentIntents.create(manual),
  ];
  assert.equal(kept.status, "requires_capture");
  const captured = await paymentIntents.capture(kept.id, { amount_to_capture: 4000 });
  assert.equal(captured.amount_received, 4000);
  assert.equal((await paymentIntents.cancel(dropped.id)).status, "canceled");

  const challenged = await paymentIntents.create(card("threeDSecure2Required"));
  assert.equal(challenged.status, "requires_action");
  await visit(challenged.id);
  assert.equal((await paymentIntents.retrieve(challenged.id)).status, "succeeded");

  const price_data = { currency: "usd", unit_amount: 2500, product_data: { name: "Seat" } };
  const cart = {
    mode: "payment",
    line_items: [{ price_data, quantity: 2 }],
    payment_intent_data: { metadata },
  };
  const session = await checkout.sessions.create(cart);
  await visit(session.id);
  assert.equal((await checkout.sessions.retrieve(session.id)).payment_status, "paid");
  assert.equal((await checkout.sessions.listLineItems(session.id)).data[0].amount_total, 5000);
  const abandoned = await checkout.sessions.create(cart);
  assert.equal((await checkout.sessions.expire(abandoned.id)).status, "expired");
}

const types = new Set();
const paid = new Set();
const routes = {
  "/flows": flows,
  "/api/bookings/holds": () => ({ bookingId: 1, expiresAt: new Date(Date.now() + 600_000) }),
  "/pay": async () => ({
    secret: (await paymentIntents.create({ ...order, metadata: { booking_id: 1 } })).client_secret,
  }),
  "/hook": (body, headers) => {
    const secret = process.env.STRIPE_WEBHOOK_SECRET;
    const event = stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret);
    assert.equal(event.api_version, stripe.getApiField("version"));
    types.add(event.type);
    if (event.type === "payment_intent.succeeded") paid.add(event.data.object.metadata.booking_id);
  },
  "/seen": () => ({ paid: paid.has("1"), types: [...types] }),
};

createServer(async (request, response) => {
  try {
    response.statusCode = request.url.endsWith("holds") ? 201 : 200;
    response.end(JSON.stringify(await routes[request.url]?.(await text(request), request.headers)));
  } catch (error) {
    response.writeHead(400).end(error.stack);
  }
}).listen(process.env.PORT, "127.0.0.1");
