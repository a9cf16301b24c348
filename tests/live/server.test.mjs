// lastseat-server as its users meet it: a process with flags, signals, logs and a provider.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import test from "node:test";

import Stripe from "stripe";

import {
  asAdmin,
  eventually,
  execute,
  freePort,
  lastseatServer,
  listen,
  newPostgres,
  psql,
  secrets,
  servers,
  urlOf,
  withRig,
} from "./support.mjs";

const ann = { "X-User-Id": "ann" };
const intent = { id: "pi_1", amount: 5000, status: "requires_payment_method", client_secret: "s" };

/**
 * A server with three seats, and a provider that sends it webhooks.
 * @param {import("./support.mjs").Rig} rig
 * @param {string[]} [args]
 */
async function openShop(rig, args = []) {
  const port = await freePort();
  const provider = await rig.provider([
    "--webhook-url",
    `http://127.0.0.1:${port}/api/webhooks/payments`,
  ]);
  const server = await rig.server([
    "--port",
    port,
    "--provider",
    provider.url,
    "--demo-seats",
    "3",
    ...args,
  ]);
  return { server, provider };
}

/**
 * @param {import("./support.mjs").Program} server
 * @param {number} id
 * @param {string} status
 */
function bookingBecomes(server, id, status) {
  return eventually(async () => {
    const { body } = await server.call(`GET /api/bookings/${id}`, ann);
    return body.status === status && body;
  }, `booking ${id} to be ${status}`);
}

test(
  "with no options it keeps its holds in a SQLite file, across a kill",
  withRig(async (rig) => {
    const first = await rig.server(["--demo-seats", "2"]);
    assert.match(first.url, /^http:\/\/127\.0\.0\.1:/);
    assert.equal((await first.hold("ann", "A1")).status, 201);
    await first.stop("SIGKILL");
    const second = await rig.server(["--demo-seats", "5"]);
    assert.deepEqual((await second.call("GET /api/events/1/seats")).body.seats, [
      { seatCode: "A1", available: false },
      { seatCode: "A2", available: true },
    ]);
  }),
);

test(
  "a buyer pays through the service, or at the provider, and the ticket is mailed",
  withRig(async (rig) => {
    const { server, provider } = await openShop(rig);
    await server.hold("ann", "A1");
    const pay = (/** @type {string} */ paymentMethod) =>
      server.call("POST /api/bookings/1/payment", ann, { paymentMethod });
    assert.equal((await pay("pm_card_chargeDeclined")).status, 402);
    assert.equal((await pay("pm_card_visa")).body.paymentStatus, "succeeded");
    assert.deepEqual((await bookingBecomes(server, 1, "sold")).tickets, [
      { ticketId: 1, seatCode: "A1", voided: false },
    ]);

    await server.hold("ann", "A2");
    const { body } = await server.call("POST /api/bookings/2/payment", ann);
    assert.ok(body.clientSecret.startsWith(`${body.paymentId}_secret_`));
    const confirm = `POST /v1/payment_intents/${body.paymentId}/confirm`;
    await provider.call(
      confirm,
      { Authorization: "Bearer pk_test_x" },
      "payment_method=pm_card_visa",
    );
    await bookingBecomes(server, 2, "sold");

    assert.equal((await server.call("POST /api/admin/tickets/2/refund", asAdmin)).status, 200);
    await bookingBecomes(server, 2, "refunded");
    const notices = () => readFileSync(join(rig.folder, "lastseat-notices.jsonl"), "utf8");
    await eventually(
      () => /"ticket_voided".*"userId":"ann","seatCode":"A2"/.test(notices()),
      "the notice",
    );
    assert.match(
      notices(),
      /"ticket_issued","bookingId":1,"ticketId":1,"userId":"ann","seatCode":"A1"/,
    );
  }),
);

test(
  "nobody else can read its files, even those that an earlier release left open",
  withRig(async (rig) => {
    const files = ["lastseat.db", "lastseat.db-wal", "lastseat.db-shm"].map((name) =>
      join(rig.folder, name),
    );
    const notices = join(rig.folder, "lastseat-notices.jsonl");
    const modeOf = (/** @type {string} */ file) => (statSync(file).mode & 0o777).toString(8);
    const { server, provider } = await openShop(rig);
    await server.hold("ann", "A1");
    await server.call("POST /api/bookings/1/payment", ann, { paymentMethod: "pm_card_visa" });
    await eventually(() => statSync(notices, { throwIfNoEntry: false }), "the notice");
    assert.deepEqual([...files, notices].map(modeOf), ["600", "600", "600", "600"]);

    await server.stop("SIGKILL");
    for (const file of files) chmodSync(file, 0o644);
    await rig.server(["--provider", provider.url]);
    assert.deepEqual(files.map(modeOf), ["640", "640", "640"]);
  }),
);

for (const kind of ["SQLite", "PostgreSQL"]) {
  test(
    `bad requests get the right 4xx and change nothing on ${kind}`,
    withRig(async (rig) => {
      const database = kind === "SQLite" ? "sqlite:sale.db" : await newPostgres();
      const dump = async () =>
        kind === "SQLite"
          ? (await execute("sqlite3", [join(rig.folder, "sale.db"), ".dump"])).stdout
          : (await execute("pg_dump", ["--data-only", database])).stdout.replace(
              /^\\(un)?restrict .*/gm,
              "",
            );
      const { server } = await openShop(rig, [
        "--database",
        database,
        "--set",
        "design.job_period=1h",
      ]);
      await server.hold("ann", "A1");
      const { paymentId } = (await server.call("POST /api/bookings/1/payment", ann)).body;
      const object = {
        ...intent,
        id: paymentId,
        status: "succeeded",
        metadata: { booking_id: "1" },
      };
      const payload = JSON.stringify({
        id: "evt_1",
        type: "payment_intent.succeeded",
        data: { object },
      });
      const signed = (/** @type {string} */ secret, age = 0) => ({
        "Stripe-Signature": Stripe.webhooks.generateTestHeaderString({
          payload,
          secret,
          timestamp: Math.floor(Date.now() / 1000) - age,
        }),
      });
      const secret = secrets.STRIPE_WEBHOOK_SECRET;
      const [holds, hook, bob] = [
        "POST /api/bookings/holds",
        "POST /api/webhooks/payments",
        { "X-User-Id": "bob" },
      ];
      const seat = { eventId: 1, seatCode: "A2" };
      const before = await dump();

      /** @type {[number, string, Record<string, string>, (object | string)?][]} */
      const cases = [
        [400, holds, bob, '{"eventId":1,"seatCode":"A2"'],
        [400, holds, bob, "[".repeat(5000)],
        [400, holds, bob, { ...seat, eventId: "1" }],
        [400, holds, bob, { ...seat, seatCode: "A2\0" }],
        [400, holds, bob, { eventId: 1, seatCodes: ["A2", "A2"] }],
        [401, holds, {}, seat],
        [404, holds, bob, { ...seat, seatCode: "Z9" }],
        [404, holds, bob, { ...seat, seatCode: "A2' OR '1'='1" }],
        [404, holds, bob, { eventId: 1, seatCodes: ["A2", "Z9"] }],
        [404, holds, bob, { ...seat, eventId: Number.MAX_SAFE_INTEGER }],
        [413, holds, bob, { ...seat, padding: "x".repeat(300_000) }],
        [
          413,
          holds,
          { ...bob, "Transfer-Encoding": "chunked" },
          { ...seat, padding: "x".repeat(300_000) },
        ],
        [431, holds, { ...bob, Cookie: "x".repeat(20_000) }, seat],
        [400, hook, {}, payload],
        [400, hook, signed("whsec_another"), payload],
        [400, hook, signed(secret, 310), payload],
        [400, hook, signed(secret), payload.replace("5000", "5001")],
        [404, "GET /api/bookings/1", bob],
        [404, "DELETE /api/bookings/1", bob],
        [404, "POST /api/bookings/1/payment", bob, { paymentMethod: "pm_card_visa" }],
        [404, "POST /api/bookings/1/return", bob],
        [404, "GET /api/bookings/99999999999999999999", ann],
        [405, "PUT /api/bookings/1", ann],
        [401, "POST /api/admin/events/1/cancel", {}],
        [401, "POST /api/admin/events", { Authorization: "Bearer another" }, { seatCodes: ["B1"] }],
        [400, "POST /api/admin/events", asAdmin, { seatCodes: ["B1"], holdfor: "1s" }],
      ];
      for (const [index, [status, route, headers, body]] of cases.entries()) {
        const reply = await server.call(route, headers, body);
        assert.deepEqual([index, reply.status, typeof reply.body.error], [index, status, "string"]);
      }
      assert.equal(await dump(), before);

      // The same event, rightly signed by Stripe's own library, does change something.
      assert.equal((await server.call(hook, signed(secret), payload)).status, 200);
      assert.notEqual(await dump(), before);
    }),
  );
}

test(
  "SIGTERM lets a request under way finish, then exits 0",
  withRig(async (rig) => {
    const slow = createServer().unref();
    const server = await rig.server([
      "--demo-seats",
      "1",
      "--provider",
      `http://127.0.0.1:${await listen(slow)}`,
    ]);
    await server.hold("ann", "A1");
    const paying = server.call("POST /api/bookings/1/payment", ann);
    const [, held] = await once(slow, "request");
    const exitCode = server.stop("SIGTERM");
    await eventually(
      () =>
        server.call("GET /healthz").then(
          () => false,
          () => true,
        ),
      "the port to close",
    );
    slow.on("request", (_, response) => response.end(JSON.stringify(intent)));
    held.end(JSON.stringify(intent));
    assert.equal((await paying).body.paymentId, "pi_1");
    assert.equal(await exitCode, 0);
  }),
);

test(
  "over TLS the provider's certificate must be trusted, and must name the host",
  withRig(async (rig) => {
    const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(rig.folder, name));
    const options =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost";
    await execute("openssl", [
      ...options.split(" "),
      "-addext",
      "subjectAltName=DNS:localhost",
      "-keyout",
      key,
      "-out",
      cert,
    ]);
    /** @type {(string | undefined)[]} */
    const keys = [];
    const provider = createTlsServer(
      { key: readFileSync(key), cert: readFileSync(cert) },
      (request, response) => {
        keys.push(request.headers.authorization);
        response.end(JSON.stringify(intent));
      },
    ).unref();
    const port = await listen(provider);
    const pay = async (/** @type {string} */ host, /** @type {Record<string, string>} */ env) => {
      const server = await rig.server(
        ["--demo-seats", "1", "--provider", `https://${host}:${port}`],
        env,
      );
      await server.hold("ann", "A1");
      return (await server.call("POST /api/bookings/1/payment", ann)).status;
    };
    assert.equal(await pay("localhost", {}), 503);
    assert.equal(await pay("127.0.0.1", { SSL_CERT_FILE: cert }), 503);
    assert.equal(keys.length, 0);
    assert.equal(await pay("localhost", { SSL_CERT_FILE: cert }), 200);
    assert.equal(keys[0], `Bearer ${secrets.STRIPE_SECRET_KEY}`);
  }),
);

test(
  "it answers 503 while PostgreSQL is down, and comes back by itself",
  withRig(async (rig) => {
    const server = await rig.server(["--database", await newPostgres(), "--demo-seats", "2"]);
    await server.hold("ann", "A1");
    await servers("kill", "postgres");
    const during = await server.hold("bob", "A2").finally(() => servers("start", "postgres"));
    assert.equal(during.status, 503);
    assert.deepEqual(
      [(await server.hold("bob", "A1")).status, (await server.hold("bob", "A2")).status],
      [409, 201],
    );
    await eventually(
      () => /PostgreSQL is unavailable.*\nPostgreSQL is back/.test(server.stderr),
      "the log",
    );
  }),
);

test(
  "a Redis that has stopped answering delays only the requests that need it",
  withRig(async (rig) => {
    const server = await rig.server(["--redis", urlOf("REDIS"), "--demo-seats", "2"], {
      HOLD_STRATEGY: "redis",
    });
    await execute("redis-cli", ["-u", urlOf("REDIS"), "client", "pause", "3000"]);
    const stuck = server.hold("ann", "A1");
    assert.equal((await Promise.race([stuck, server.call("GET /api/events/1/seats")])).status, 200);
    assert.equal((await stuck).status, 503);
    await eventually(
      async () => (await server.hold("ann", "A2")).status === 201,
      "Redis to be back",
    );
  }),
);

test(
  "a database from a newer version is refused",
  withRig(async (rig) => {
    const database = await newPostgres();
    await (await rig.server(["--database", database])).stop("SIGTERM");
    await psql(database, "INSERT INTO lastseat_migrations VALUES ('sales-99')");
    const server = rig.spawn(lastseatServer, ["--port", "0", "--database", database]);
    assert.equal(await server.exitCode, 1);
    assert.match(server.stderr, /"sales-99".*newer version/);
  }),
);

test(
  "a server that cannot start says why in a line, and shows no secret",
  withRig(async (rig) => {
    writeFileSync(join(rig.folder, "notes.txt"), "These are notes, and no database at all.\n");
    const taken = new URL((await rig.server()).url).port;
    /** @type {[number, string[], RegExp][]} */
    const cases = [
      [1, ["--port", taken], /cannot listen on 127.0.0.1:\d+: Address already in use/],
      [1, ["--database", "sqlite:notes.txt"], /notes.txt.*not a database/],
      [1, ["--database", "sqlite:nowhere/sale.db"], /nowhere\/sale.db/],
      [1, ["--notices", "nowhere/mail.jsonl"], /cannot write nowhere\/mail.jsonl/],
      [
        1,
        ["--database", `postgresql://me:hunter2@127.0.0.1:${await freePort()}/x`],
        /PostgreSQL.*refused/,
      ],
      [2, ["--database", "postgresql://me:hunter2%@127.0.0.1/x"], /URL is malformed/],
      [2, ["--databse=postgresql://me:hunter2@127.0.0.1/x"], /unexpected argument --databse;/],
      [2, ["--set", "design.hold=read-then-write"], /--allow-flawed/],
    ];
    for (const [exitCode, args, cause] of cases) {
      const server = rig.spawn(lastseatServer, ["--port", "0", ...args]);
      assert.equal(await server.exitCode, exitCode, server.stderr);
      assert.match(server.stderr, cause);
      assert.doesNotMatch(server.stdout + server.stderr, /hunter2|for.these.tests/);
    }
    assert.match(readFileSync(join(rig.folder, "notes.txt"), "utf8"), /^These are notes/);
  }),
);
