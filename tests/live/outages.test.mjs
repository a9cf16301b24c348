// lastseat-server beside services that are up, but silent, read-only or full.
import assert from "node:assert/strict";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";

import {
  eventually,
  execute,
  freePort,
  lastseatServer,
  listen,
  newPostgres,
  psql,
  root,
  urlOf,
  withRig,
} from "./support.mjs";

const ann = { "X-User-Id": "ann" };

/** @typedef {{sent: Buffer, received: Buffer, muted: boolean, cut: () => void}} Link */

/**
 * Stands in front of a service, and keeps what passes over each connection.
 * @param {string} url
 * @param {(link: Link) => boolean} [mutes] Whether the service is to hear no more of this link.
 */
async function relayTo(url, mutes = () => false) {
  const { port } = new URL(url);
  /** @type {Link[]} */
  const links = [];
  const relay = createServer((client) => {
    const service = connect(Number(port), "127.0.0.1");
    const cut = () => [client, service].forEach((socket) => socket.destroy());
    const link = { sent: Buffer.alloc(0), received: Buffer.alloc(0), muted: false, cut };
    links.push(link);
    for (const socket of [client, service]) socket.on("error", cut).on("close", cut);
    client.on("data", (/** @type {Buffer} */ bytes) => {
      link.sent = Buffer.concat([link.sent, bytes]);
      link.muted ||= mutes(link);
      if (!link.muted) service.write(bytes);
    });
    service.on("data", (/** @type {Buffer} */ bytes) => {
      link.received = Buffer.concat([link.received, bytes]);
      client.write(bytes);
    });
  }).unref();
  return { links, url: url.replace(`:${port}`, `:${await listen(relay)}`) };
}

/**
 * @param {import("./support.mjs").Program} server
 * @param {RegExp} pattern
 */
function logged(server, pattern) {
  return eventually(() => pattern.test(server.stderr), `${pattern} in the log`);
}

// This changes every database, so it runs before the others.
test(
  "a PostgreSQL that has turned read-only gives 503 until it takes writes again",
  withRig(async (rig) => {
    const server = await rig.server(["--database", await newPostgres(), "--demo-seats", "2"]);
    const makeReadOnly = async (/** @type {string} */ value) => {
      await psql(urlOf("POSTGRES"), `ALTER SYSTEM SET default_transaction_read_only = ${value}`);
      await psql(urlOf("POSTGRES"), "SELECT pg_reload_conf()");
      const shown = () => psql(urlOf("POSTGRES"), "SHOW transaction_read_only");
      await eventually(async () => (await shown()) === value, "the setting");
    };
    await makeReadOnly("on");
    const during = await server.hold("ann", "A1").finally(() => makeReadOnly("off"));
    assert.equal(during.status, 503);
    assert.equal((await server.hold("ann", "A1")).status, 201);
    await logged(server, /PostgreSQL is unavailable.*read-only[^]*PostgreSQL is back/);
  }),
);

describe("a service in trouble", { concurrency: true }, () => {
  test(
    "a PostgreSQL that goes silent once connected holds up neither requests nor SIGTERM",
    withRig(async (rig) => {
      let silent = false;
      const readyForQuery = "Z\0\0\0\x05I";
      const { links, url } = await relayTo(
        await newPostgres(),
        (link) => silent && link.received.includes(readyForQuery),
      );
      const server = await rig.server(["--database", url, "--demo-seats", "9"]);
      assert.equal((await server.hold("ann", "A9")).status, 201);
      silent = true;
      for (const link of links.splice(0)) link.cut();

      const holds = [1, 2, 3, 4, 5, 6].map((seat) => server.hold("bob", `A${seat}`));
      const replies = Promise.allSettled(holds);
      await eventually(() => links.filter((link) => link.muted).length >= 3, "three attempts");
      assert.equal(await server.stop("SIGTERM"), 0);
      const statuses = (await replies).flatMap((reply) =>
        reply.status === "fulfilled" ? [reply.value.status] : [],
      );
      assert.deepEqual(new Set(statuses), new Set([503]));
    }),
  );

  test(
    "a lock time-out on the return route gives 503, and the retry gives the ticket",
    withRig(async (rig) => {
      const [database, provider] = await Promise.all([newPostgres(), rig.provider()]);
      const server = await rig.server([
        ...["--database", database, "--provider", provider.url],
        ...["--demo-seats", "1", "--set", "design.job_period=1h"],
      ]);
      await server.hold("ann", "A1");
      await server.call("POST /api/bookings/1/payment", ann, { paymentMethod: "pm_card_visa" });
      const rival = rig.spawn("psql", ["-XAtq", database]);
      rival.child.stdin.write("BEGIN; SELECT code FROM seats FOR UPDATE;\n");
      await eventually(() => rival.stdout.includes("A1"), "the lock");
      assert.equal((await server.call("POST /api/bookings/1/return", ann)).status, 503);
      rival.child.stdin.end();
      await rival.exitCode;
      assert.equal((await server.call("POST /api/bookings/1/return", ann)).body.status, "sold");
    }),
  );

  test(
    "a role that can create nothing runs on a migrated database, and is told if it is not",
    withRig(async (rig) => {
      const database = await newPostgres();
      await psql(database, "CREATE ROLE shop LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC");
      const asShop = ["--database", database.replace("postgres@", "shop@"), "--demo-seats", "1"];
      const early = rig.spawn(lastseatServer, ["--port", "0", ...asShop]);
      assert.equal(await early.exitCode, 1);
      assert.match(early.stderr, /cannot migrate.*as the tables' owner/);

      await (await rig.server(["--database", database])).stop("SIGTERM");
      await psql(
        database,
        `GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO shop;
         GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO shop`,
      );
      assert.equal((await (await rig.server(asShop)).hold("ann", "A1")).status, 201);
    }),
  );

  test(
    "a Redis that is full or read-only is named in the log, once",
    withRig(async (rig) => {
      const redis = (/** @type {string[]} */ ...words) =>
        execute("redis-cli", ["-u", urlOf("REDIS"), ...words]);
      const server = await rig.server(
        ["--redis", urlOf("REDIS"), "--demo-seats", "1", "--set", "design.seat_map=redis"],
        { HOLD_STRATEGY: "redis" },
      );
      await redis("config", "set", "maxmemory", "1");
      for (let tries = 0; tries < 3; ++tries) {
        assert.equal((await server.hold("ann", "A1")).status, 503);
        assert.equal((await server.call("GET /api/events/1/seats")).status, 200);
      }
      await redis("config", "set", "maxmemory", "0");
      await redis("replicaof", "127.0.0.1", await freePort());
      assert.equal((await server.hold("ann", "A1")).status, 503);
      await redis("replicaof", "no", "one");
      assert.equal((await server.hold("ann", "A1")).status, 201);
      await server.stop("SIGTERM");
      assert.deepEqual(server.stderr.match(/Redis is (back|unavailable: (OOM|READONLY))/g), [
        "Redis is unavailable: OOM",
        "Redis is unavailable: READONLY",
        "Redis is back",
      ]);
    }),
  );

  test(
    "a RabbitMQ that is short of memory is waited for on one connection, with heartbeats",
    withRig(async (rig) => {
      const limitMemory = (/** @type {string} */ share) =>
        execute(join(root, "tests/live/servers"), [
          "rabbitmqctl",
          "set_vm_memory_high_watermark",
          share,
        ]);
      const [{ links, url }, port] = await Promise.all([relayTo(urlOf("BROKER")), freePort()]);
      const hook = `http://127.0.0.1:${port}/api/webhooks/payments`;
      const provider = await rig.provider(["--webhook-url", hook]);
      const server = await rig.server([
        ...["--port", port, "--broker", url, "--provider", provider.url, "--demo-seats", "1"],
        ...["--set", "design.job_period=50ms", "--set", "design.reconcile=false"],
      ]);
      await limitMemory("0");
      await server.hold("ann", "A1");
      await server.call("POST /api/bookings/1/payment", ann, { paymentMethod: "pm_card_visa" });
      await logged(server, /RabbitMQ is unavailable: it blocks publishers: low on memory/);
      const connections = links.length;
      await limitMemory("0.4");
      await logged(server, /low on memory[^]*RabbitMQ is back/);
      await eventually(
        async () => (await server.call("GET /api/bookings/1", ann)).body.status === "sold",
        "the ticket",
      );
      assert.equal(links.length, connections);

      const heartbeat = Buffer.from([8, 0, 0, 0, 0, 0, 0, 0xce]);
      await eventually(
        () => links.filter((link) => link.sent.includes(heartbeat)).length >= 2,
        "a heartbeat from both the publisher and the consumer",
      );
    }),
  );
});
