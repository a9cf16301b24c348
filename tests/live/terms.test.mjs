// A sale keeps its terms, whatever flags its servers are given and whichever release began it.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import test from "node:test";

import Stripe from "stripe";

import {
  asAdmin,
  execute,
  lastseatServer,
  listen,
  newPostgres,
  psql,
  root,
  withRig,
} from "./support.mjs";

/** @typedef {import("./support.mjs").Rig} Rig */
/** @typedef {import("./support.mjs").Program} Program */

const room = ["--set", "design.room=leases"];
const stock = (/** @type {string} */ name) => ["--set", `design.stock=${name}`];
const as = (/** @type {string} */ user) => ({ "X-User-Id": user });

/**
 * A provider that gives one answer to every call, and keeps the forms that create payments.
 * @param {object} [answer] What differs from an unpaid PaymentIntent.
 */
async function cannedProvider(answer = {}, status = 200) {
  /** @type {Record<string, unknown>[]} */
  const created = [];
  const intent = {
    id: "pi_1",
    amount: 5000,
    status: "requires_payment_method",
    client_secret: "s",
  };
  const server = createServer(async (request, response) => {
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    if (request.url === "/v1/payment_intents") {
      created.push({ ...form, version: request.headers["stripe-version"] });
    }
    response.writeHead(status).end(JSON.stringify({ ...intent, ...answer }));
  }).unref();
  return { created, args: ["--provider", `http://127.0.0.1:${await listen(server)}`] };
}

/**
 * @param {Program} server
 * @param {object} terms
 */
async function createEvent(server, terms) {
  assert.equal((await server.call("POST /api/admin/events", asAdmin, terms)).status, 201);
}

/**
 * @param {Program} server
 * @param {string} seatCode
 */
async function holdAndPay(server, seatCode, eventId = 1) {
  const { bookingId } = (await server.hold("ann", seatCode, eventId)).body;
  const card = { paymentMethod: "pm_card_visa" };
  return server.call(`POST /api/bookings/${bookingId}/payment`, as("ann"), card);
}

/**
 * What a server says when it refuses to start.
 * @param {Rig} rig
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
async function refusalOf(rig, args, env) {
  const server = rig.spawn(lastseatServer, ["--port", "0", ...args], env);
  await assert.rejects(server.listening());
  assert.equal(await server.exitCode, 1);
  return server.stderr;
}

/**
 * @param {Rig} rig
 * @param {string} statement
 */
async function sqlite(rig, statement) {
  return (await execute("sqlite3", [join(rig.folder, "lastseat.db"), statement])).stdout.trim();
}

test(
  "each event is charged in the currency that it was created with",
  withRig(async (rig) => {
    const { created, args } = await cannedProvider();
    await (await rig.server([...args, "--currency", "jpy", "--demo-seats", "1"])).stop("SIGKILL");
    const server = await rig.server(args);
    await createEvent(server, { seatCodes: ["A1"] });
    await holdAndPay(server, "A1", 1);
    await holdAndPay(server, "A1", 2);
    assert.deepEqual(
      created.map((form) => form.currency),
      ["jpy", "usd"],
    );
  }),
);

test(
  "a server without a flag that an event needs names it, and does not start",
  withRig(async (rig) => {
    const { args } = await cannedProvider();
    const first = await rig.server([...args, ...room, ...stock("counter")]);
    await createEvent(first, { capacity: 5, roomSize: 1 });
    await first.stop("SIGKILL");
    assert.match(
      await refusalOf(rig, []),
      /event 1 needs --set design.stock=counter; .* --set design.room=leases; .* --provider\n/,
    );
    assert.match(await refusalOf(rig, [...args, ...room, ...stock("pool")]), /stock=counter\n/);
    const same = [...args, ...room, ...stock("counter-optimistic")];
    assert.match(await refusalOf(rig, same, { STRIPE_SECRET_KEY: "sk_live_x" }), /a test key/);
    await rig.server(same);
  }),
);

test(
  "an event created with no provider needs one from its first payment on",
  withRig(async (rig) => {
    await rig.server(["--demo-seats", "1"]);
    await holdAndPay(await rig.server((await cannedProvider()).args), "A1");
    assert.match(await refusalOf(rig, []), /event 1 needs --provider/);
  }),
);

test(
  "a running server turns away an event that another has created on terms it cannot keep",
  withRig(async (rig) => {
    const database = ["--database", await newPostgres()];
    const [plain, counting, roomy] = await Promise.all(
      [[], stock("counter"), room].map((args) => rig.server([...database, ...args])),
    );
    await createEvent(roomy, { seatCodes: ["A1"], roomSize: 1 });
    await createEvent(roomy, { seatCodes: ["A1"] });
    assert.equal((await plain.hold("ann", "A1", 1)).status, 503);
    assert.equal((await plain.hold("ann", "A1", 2)).status, 201);
    assert.equal(await counting.exitCode, 1);
    assert.match(counting.stderr, /needs --set design.stock=seats/);
    await plain.stop("SIGTERM");
    assert.match(plain.stderr, /event 1 needs --set design.room=leases/);
  }),
);

for (const kind of ["sqlite", "postgres"]) {
  test(
    `a sale that release e04990a stored in ${kind} goes on as it was`,
    withRig(async (rig) => {
      const dump = join(root, `tests/live/released/${kind}.sql`);
      const url = kind === "sqlite" ? "sqlite:lastseat.db" : await newPostgres();
      const query = (/** @type {string} */ sql) =>
        kind === "sqlite" ? sqlite(rig, sql) : psql(url, sql);
      await (kind === "sqlite"
        ? query(`.read '${dump}'`)
        : execute("psql", ["-Xq", "-v", "ON_ERROR_STOP=1", "-f", dump, url]));
      // The one hold had ten minutes left when the dump was made.
      const soon = kind === "sqlite" ? (Date.now() + 600_000) * 1000 : "now() + interval '10m'";
      await query(`UPDATE bookings SET expires_at = ${soon} WHERE status = 'HELD';
                   UPDATE seats SET hold_expires_at = ${soon} WHERE status = 'HELD'`);
      const rows = () =>
        query(`SELECT id, code, status, held_by, hold_expires_at FROM seats ORDER BY id;
               SELECT id, user_id, status, amount, payment_id, expires_at FROM bookings ORDER BY id;
               SELECT id, booking_id, seat_id, status FROM tickets ORDER BY id;
               SELECT id, booking_id, payment_id, amount, status FROM refunds ORDER BY id`);
      const before = await rows();
      assert.match(before, /\|5000\|PAID$/);

      assert.match(
        await refusalOf(rig, ["--database", url]),
        /event 1 needs --provider; event 2 needs --set design.room=leases\n/,
      );
      const { created, args } = await cannedProvider({ currency: "jpy" });
      const flags = ["--database", url, ...args, ...room];
      assert.match(await refusalOf(rig, [...flags, ...stock("pool")]), /stock=seats\n/);
      const server = await rig.server(flags);
      assert.equal(await rows(), before);
      const bookings = await Promise.all(
        ["ann", "bob", "cat"].map((user, at) =>
          server.call(`GET /api/bookings/${at + 1}`, as(user)),
        ),
      );
      assert.deepEqual(
        bookings.map(({ body }) => `${body.status} ${body.tickets.length}`),
        ["sold 2", "refunded 1", "held 0"],
      );
      const holds = await Promise.all(["A1", "A3", "A4"].map((seat) => server.hold("dan", seat)));
      assert.deepEqual(
        holds.map((hold) => hold.status),
        [409, 201, 409],
      );
      assert.equal((await server.hold("dan", "B1", 2)).body.error, "not_admitted");

      // No flag said yen, but the sale's first payment does.
      assert.equal((await server.call("POST /api/bookings/3/payment", as("cat"))).status, 200);
      assert.equal(created[0].currency, "jpy");
    }),
  );
}

test(
  "an earlier release's pool is known by its units, and takes the currency that it is first given",
  withRig(async (rig) => {
    await (await rig.server([...stock("pool"), "--demo-seats", "3"])).stop("SIGTERM");
    await sqlite(rig, "UPDATE events SET stock = NULL, currency = NULL");
    assert.match(await refusalOf(rig, stock("counter")), /event 1 needs --set design.stock=pool/);
    await (await rig.server([...stock("pool"), "--currency", "eur"])).stop("SIGTERM");
    assert.equal(await sqlite(rig, "SELECT stock, currency FROM events"), "pool|eur");
  }),
);

test(
  "a payment takes cards only, under a named version, and says when it needs 3-D Secure",
  withRig(async (rig) => {
    const { created, args } = await cannedProvider({ status: "requires_action" });
    const server = await rig.server([...args, "--demo-seats", "1"]);
    const { body } = await holdAndPay(server, "A1");
    assert.deepEqual([body.paymentStatus, body.clientSecret], ["requires_action", "s"]);
    const reference = String(created[0]["metadata[reference]"]);
    assert.match(reference, /^\d+$/);
    assert.deepEqual(created, [
      {
        amount: "5000",
        currency: "usd",
        "metadata[booking_id]": "1",
        "metadata[reference]": reference,
        "payment_method_types[0]": "card",
        version: Stripe.API_VERSION,
      },
    ]);
  }),
);

test(
  "an amount that Stripe refuses is never answered with 503",
  withRig(async (rig) => {
    const { args } = await cannedProvider({ error: { code: "amount_too_small" } }, 400);
    const server = await rig.server(args);
    await createEvent(server, { seatCodes: ["A1", "A2"], price: 50_000_000 });
    for (const user of ["ann", "bob"]) {
      const both = { eventId: 1, seatCodes: ["A1", "A2"] };
      assert.deepEqual(await server.call("POST /api/bookings/holds", as(user), both), {
        status: 400,
        body: { error: "amount_too_large" },
      });
    }
    assert.equal((await holdAndPay(server, "A1")).status, 422);
  }),
);
