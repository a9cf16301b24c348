// `lastseat provider`, as Stripe's own library sees it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import test from "node:test";

import Stripe from "stripe";

import { eventually, lastseat, listen, resultOf, secrets, withRig } from "./support.mjs";

const order = { amount: 5000, currency: "eur", metadata: { booking_id: "7", note: "für Zoë & 2" } };
const visa = { payment_method: "pm_card_visa" };

/**
 * @param {import("./support.mjs").Program} provider
 * @param {string} [key]
 */
function clientOf(provider, key = secrets.STRIPE_SECRET_KEY) {
  const { port } = new URL(provider.url);
  return new Stripe(key, {
    host: "127.0.0.1",
    port,
    protocol: "http",
    maxNetworkRetries: 0,
    telemetry: false,
  });
}

/**
 * Keeps the events whose signatures the library accepts.
 * @param {(count: number) => number} statusOf
 */
async function webhookEndpoint(statusOf = () => 200) {
  /** @type {Stripe.Event[]} */
  const events = [];
  const server = createServer(async (request, response) => {
    const signature = String(request.headers["stripe-signature"]);
    events.push(
      Stripe.webhooks.constructEvent(await text(request), signature, secrets.STRIPE_WEBHOOK_SECRET),
    );
    response.writeHead(statusOf(events.length)).end();
  }).unref();
  return { events, args: ["--webhook-url", `http://127.0.0.1:${await listen(server)}/hook`] };
}

test(
  "a payment is declined, paid and refunded, and each step sends a signed webhook",
  withRig(async (rig) => {
    const { events, args } = await webhookEndpoint();
    const { paymentIntents, refunds } = clientOf(await rig.provider(args));
    const { id, status } = await paymentIntents.create(order);
    assert.equal(status, "requires_payment_method");
    await assert.rejects(paymentIntents.confirm(id, { payment_method: "pm_card_chargeDeclined" }), {
      type: "StripeCardError",
      code: "card_declined",
      statusCode: 402,
    });
    assert.equal((await paymentIntents.retrieve(id)).last_payment_error?.code, "card_declined");

    const paid = await paymentIntents.confirm(id, visa);
    assert.deepEqual(
      [paid.status, paid.amount_received, paid.currency, paid.metadata],
      ["succeeded", 5000, "eur", order.metadata],
    );
    await assert.rejects(paymentIntents.cancel(id), { code: "payment_intent_unexpected_state" });

    await refunds.create({ payment_intent: id, amount: 1000, metadata: { why: "late" } });
    await refunds.create({ payment_intent: id });
    await assert.rejects(refunds.create({ payment_intent: id }), {
      code: "charge_already_refunded",
    });
    const paged = await refunds
      .list({ payment_intent: id, limit: 1 })
      .autoPagingToArray({ limit: 9 });
    assert.deepEqual(
      paged.map((each) => [each.amount, each.metadata]),
      [
        [4000, {}],
        [1000, { why: "late" }],
      ],
    );
    assert.deepEqual((await refunds.list()).data, paged);

    await eventually(() => events.length === 6, "six webhooks");
    assert.deepEqual(events.map((event) => event.type).sort(), [
      "charge.refunded",
      "charge.refunded",
      "payment_intent.payment_failed",
      "payment_intent.succeeded",
      "refund.created",
      "refund.created",
    ]);
    assert.deepEqual(
      events.find((event) => event.type === "payment_intent.succeeded")?.data.object,
      { ...paid },
    );
  }),
);

test(
  "a payment can be cancelled, or confirmed as it is created",
  withRig(async (rig) => {
    const { paymentIntents } = clientOf(await rig.provider());
    const { id } = await paymentIntents.create(order);
    assert.equal((await paymentIntents.cancel(id)).status, "canceled");
    await assert.rejects(paymentIntents.confirm(id, visa), {
      code: "payment_intent_unexpected_state",
    });
    assert.equal(
      (await paymentIntents.create({ ...order, ...visa, confirm: true })).status,
      "succeeded",
    );
    const prepared = await paymentIntents.create({ ...order, ...visa });
    assert.equal(prepared.status, "requires_confirmation");
    assert.equal((await paymentIntents.confirm(prepared.id)).status, "succeeded");
  }),
);

test(
  "an idempotency key replays its answer, and refuses other parameters",
  withRig(async (rig) => {
    const { paymentIntents } = clientOf(await rig.provider());
    const key = { idempotencyKey: "order-7" };
    const first = await paymentIntents.create(order, key);
    const again = await paymentIntents.create(order, key);
    assert.deepEqual(
      [again.id, again.lastResponse.headers["idempotent-replayed"]],
      [first.id, "true"],
    );
    await assert.rejects(paymentIntents.create({ ...order, currency: "usd" }, key), {
      type: "StripeIdempotencyError",
    });
  }),
);

test(
  "what it cannot do is refused by name",
  withRig(async (rig) => {
    const provider = await rig.provider();
    const { paymentIntents, subscriptions } = clientOf(provider);
    await assert.rejects(paymentIntents.create({ ...order, mandate: "any" }), {
      code: "parameter_unknown",
      param: "mandate",
    });
    for (const amount of [-1, 1, 100_000_000])
      await assert.rejects(paymentIntents.create({ ...order, amount }), { param: "amount" });
    await assert.rejects(paymentIntents.create({ ...order, currency: "zzz" }), {
      param: "currency",
    });
    await assert.rejects(paymentIntents.retrieve("pi_nothing"), {
      statusCode: 404,
      code: "resource_missing",
    });
    await assert.rejects(subscriptions.list(), { statusCode: 404 });
    await assert.rejects(clientOf(provider, "sk_live_x").paymentIntents.create(order), {
      type: "StripeAuthenticationError",
    });
    assert.equal((await provider.call("GET /v1/refunds")).status, 401);
  }),
);

test(
  "its ledger is a history that can be audited",
  withRig(async (rig) => {
    const provider = await rig.provider();
    await clientOf(provider).paymentIntents.create({ ...order, ...visa, confirm: true });
    const ledger = await (await fetch(`${provider.url}/history`)).text();
    const end = JSON.stringify({ time: new Date(Date.now() + 1000), kind: "drained" });
    const other = { time: new Date(), kind: "ticket-issued", booking: 8, ticket: 1, seat: "A1" };
    writeFileSync(join(rig.folder, "sale.jsonl"), `${ledger}${JSON.stringify(other)}\n${end}`);
    const audit = ["audit", "sale.jsonl", "--property", "money-settled", "--json"];
    const { failures } = await resultOf(rig.spawn(lastseat, audit), 1);
    assert.match(failures[0].message, /paid 50.00 for booking 7, and has neither/);
  }),
);

test(
  "a webhook that fails is sent again",
  withRig(async (rig) => {
    const { events, args } = await webhookEndpoint((count) => (count === 1 ? 500 : 200));
    await clientOf(await rig.provider(args)).paymentIntents.create({
      ...order,
      ...visa,
      confirm: true,
    });
    await eventually(() => events.length === 2, "the second try");
    assert.deepEqual(events[1], events[0]);
  }),
);

test(
  "a seed gives the same faults again, but never the same ids",
  withRig(async (rig) => {
    const run = async (/** @type {string} */ seed) => {
      const provider = await rig.provider([
        "--faults",
        "duplicate-webhook,lost-webhook",
        "--seed",
        seed,
      ]);
      let id = "";
      for (let booking = 1; booking <= 30; ++booking) {
        const paid = { ...order, ...visa, confirm: true, metadata: { booking_id: booking } };
        ({ id } = await clientOf(provider).paymentIntents.create(paid));
      }
      assert.equal(await provider.stop("SIGTERM"), 0);
      return { id, faults: provider.stderr };
    };
    const [first, again, other] = await Promise.all(["5", "5", "6"].map(run));
    assert.match(first.faults, /FAULT duplicate-webhook/);
    assert.equal(again.faults, first.faults);
    assert.notEqual(other.faults, first.faults);
    assert.notEqual(again.id, first.id);
  }),
);

test(
  "an address that is not loopback needs --allow-remote",
  withRig(async (rig) => {
    // With no secret, a command that gets past the guard stops all the same, before any network.
    const refusal = async (/** @type {string[]} */ args) => {
      const run = rig.spawn(lastseat, args, { STRIPE_WEBHOOK_SECRET: "" });
      assert.equal(await run.exitCode, 2);
      return run.stderr;
    };
    for (const args of [
      ["drive", "http://localhost", "http://localhost.invalid"],
      ["drive", "http://localhost", "--host", "0.0.0.0"],
      ["provider", "--webhook-url", "https://shop.invalid/hook"],
    ]) {
      assert.match(await refusal(args), /not a loopback address; add --allow-remote/);
      assert.match(await refusal([...args, "--allow-remote"]), /webhooks are signed/);
    }
  }),
);

test(
  "a port in use and a fault that is not the provider's are bad input",
  withRig(async (rig) => {
    const taken = new URL((await rig.provider()).url).port;
    const second = rig.spawn(lastseat, ["provider", "--port", taken]);
    assert.equal(await second.exitCode, 2);
    assert.match(second.stderr, /Address already in use/);
    const crashing = rig.spawn(lastseat, ["provider", "--port", "0", "--faults", "crash"]);
    assert.equal(await crashing.exitCode, 2);
    assert.match(crashing.stderr, /only the simulation can cause crash/);
  }),
);
