// `lastseat drive` against our own server and against the Node example.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";

import {
  eventually,
  freePort,
  lastseat,
  newPostgres,
  psql,
  resultOf,
  root,
  servers,
  urlOf,
  withRig,
} from "./support.mjs";

/** @typedef {import("./support.mjs").Rig} Rig */
/** @typedef {import("./support.mjs").Program} Program */

const set = (/** @type {string[]} */ ...keys) => keys.flatMap((key) => ["--set", key]);
const hurried = set("design.job_period=1s", "design.refund_watch=4s");

/**
 * Whether a sale has begun, and not only the small events at which features are tried.
 * @param {Program} shop
 */
async function isOnSale(shop) {
  for (let event = 1; ; event++) {
    const { status, body } = await shop.call(`GET /api/events/${event}/seats`);
    if (status !== 200 || body.seats.length === 60) return status === 200;
  }
}

/**
 * @param {Rig} rig
 * @param {Program[]} instances
 * @param {string} port
 * @param {string[]} [args]
 * @param {Record<string, string>} [env]
 */
function drive(rig, instances, port, args = [], env = {}) {
  const urls = instances.map((instance) => instance.url);
  return rig.spawn(lastseat, ["drive", ...urls, "--port", port, "--json", ...args], env);
}

/**
 * @param {Rig} rig
 * @param {string} variant
 */
async function startExample(rig, variant) {
  const port = await freePort();
  const args = [join(root, "docs/examples/node-service/server.mjs"), variant, "0"];
  const shop = await rig
    .spawn(process.execPath, args, { PROVIDER_URL: `http://127.0.0.1:${port}` })
    .listening();
  return { shop, port };
}

/**
 * @param {Rig} rig
 * @param {string[]} [args]
 */
async function startOurs(rig, args = []) {
  const port = await freePort();
  return {
    shop: await rig.server(["--provider", `http://127.0.0.1:${port}`, ...hurried, ...args]),
    port,
  };
}

const counted = ["sale.stock=counted"];
const designs = [
  { design: ["hold=redis"], sale: [] },
  { design: ["stock=counter-with-keys", "expiry=takers"], sale: counted },
  { design: ["stock=counter-optimistic"], sale: counted },
  { design: ["stock=pool"], sale: counted },
  { design: ["room=leases"], sale: ["sale.room_size=30"] },
];

describe("drive", { concurrency: true }, () => {
  test(
    "our server holds through four sales on one database, and audit agrees",
    withRig(async (rig) => {
      const { shop, port } = await startOurs(rig);
      const result = await resultOf(drive(rig, [shop], port), 0);
      assert.equal(Object.keys(result.faults_fired).length, 5);
      assert.equal(result.properties["money-settled"], "holds");
      assert.ok("no-deadlock" in result.not_judged && !("no-deadlock" in result.properties));
      const audit = await resultOf(rig.spawn(lastseat, ["audit", result.history, "--json"]), 0);
      assert.ok(audit.tickets > 0 && audit.tickets < result.tickets);
      assert.equal(result.histories.length, 4);
      assert.equal(result.properties["buyer-limit"], "holds");
      assert.deepEqual(result.not_judged["a waiting room"], "such an event gets 400");
    }),
  );

  test(
    "the Node example issues a ticket twice",
    withRig(async (rig) => {
      const { shop, port } = await startExample(rig, "buggy");
      const result = await resultOf(drive(rig, [shop], port, ["--faults", "duplicate-webhook"]), 1);
      assert.equal(result.properties["ticket-once"], "violated");
      await resultOf(rig.spawn(lastseat, ["audit", result.history, "--json"]), 1);
    }),
  );

  test(
    "with its mend, the Node example holds under every provider fault",
    withRig(async (rig) => {
      const { shop, port } = await startExample(rig, "mended");
      const result = await resultOf(drive(rig, [shop], port), 0);
      assert.equal(result.properties["ticket-once"], "holds");
      assert.equal(result.not_judged.cancellation, "its route answers 404");
    }),
  );

  test(
    "a route that the user asks for is never taken for one that the service lacks",
    withRig(async (rig) => {
      const { shop, port } = await startExample(rig, "mended");
      const { failures } = await resultOf(drive(rig, [shop], port, set("sale.cancelled=true")), 1);
      assert.match(failures[0].message, /cancel.* refused with 404/);
    }),
  );

  test(
    "buyers who come in turn do not blame a clock of whole milliseconds",
    withRig(async (rig) => {
      const { shop, port } = await startExample(rig, "mended");
      const inTurn = set("buyers.behaviour=in-turn", "buyers.count=4", "sale.seats=4");
      const run = drive(rig, [shop], port, ["--faults", "none", ...inTurn]);
      assert.equal((await resultOf(run, 0)).properties["refines-model"], "holds");
    }),
  );

  test(
    "a server that keeps late money is caught",
    withRig(async (rig) => {
      const { shop, port } = await startOurs(rig, [
        "--allow-flawed",
        "--set",
        "design.late_payment=ignore",
      ]);
      const run = drive(rig, [shop], port, [
        "--faults",
        "late-payment",
        "--set",
        "sale.settle_for=2s",
      ]);
      assert.equal((await resultOf(run, 1)).properties["money-settled"], "violated");
    }),
  );

  test(
    "a server that dies and stays dead is caught",
    withRig(async (rig) => {
      const { shop, port } = await startOurs(rig);
      const run = drive(rig, [shop], port, ["--faults", "none"]);
      await eventually(() => isOnSale(shop), "the sale");
      await shop.stop("SIGKILL");
      const { failures } = await resultOf(run, 1);
      assert.match(failures[0].message, /never came to rest.*healthz: Connection refused/);
    }),
  );

  test(
    "a sale that is interrupted is inconclusive",
    withRig(async (rig) => {
      const { shop, port } = await startOurs(rig);
      const run = drive(rig, [shop], port);
      await eventually(() => isOnSale(shop), "the sale");
      run.stop("SIGINT");
      assert.equal((await resultOf(run, 3)).verdict, "inconclusive");
    }),
  );

  test(
    "a service that is set up wrong is told so, and is not judged",
    withRig(async (rig) => {
      const refused = async (/** @type {Program} */ run, /** @type {RegExp} */ cause) => {
        assert.equal(await run.exitCode, 2, run.stdout);
        assert.match(run.stderr, cause);
      };
      const { shop, port } = await startOurs(rig);
      await refused(
        drive(rig, [shop], port, [], { LASTSEAT_ADMIN_TOKEN: "another" }),
        /the same LASTSEAT_ADMIN_TOKEN/,
      );
      await refused(
        drive(rig, [shop], await freePort()),
        /without calling the provider; point it at http/,
      );
      const twoEvents = ["--set", "sale.second_event=true"];
      await refused(drive(rig, [shop], port, twoEvents), /puts one event on sale/);
      await refused(
        drive(rig, [await rig.server(["--database", "sqlite:other.db"])], port),
        /without --provider/,
      );
      await shop.stop("SIGTERM");
      await refused(drive(rig, [shop], port), /GET \/healthz: Connection refused/);
    }),
  );

  test(
    "killing servers, PostgreSQL, Redis and RabbitMQ in mid-sale loses nothing, in any design",
    withRig(async (rig) => {
      const stores = ["--redis", urlOf("REDIS"), "--broker", urlOf("BROKER")];
      const crowd = set("sale.seats=100", "buyers.count=150", "buyers.rate=10");
      const names = /** @type {const} */ (["postgres", "redis", "rabbitmq"]);
      // The designs take turns, since instances of different shops must not share a queue.
      for (const { design, sale } of designs) {
        const [database, port] = [await newPostgres(), await freePort()];
        const parts = set(...design.map((key) => `design.${key}`));
        const provider = ["--provider", `http://127.0.0.1:${port}`];
        const start = (/** @type {string} */ own) =>
          rig.server([
            "--port",
            own,
            "--database",
            database,
            ...provider,
            ...stores,
            ...parts,
            ...hurried,
          ]);
        const ports = [await freePort(), await freePort()];
        const instances = await Promise.all(ports.map(start));
        const faults = ["--faults", "duplicate-webhook,late-payment", "--expect-outages"];
        const run = drive(rig, instances, port, [...faults, ...crowd, ...set(...sale)]);

        const valid = "status = 'VALID' AND event_id = (SELECT max(id) FROM events)";
        const tickets = async () =>
          Number(await psql(database, `SELECT count(*) FROM tickets WHERE ${valid}`));
        await eventually(async () => (await tickets()) >= 10, "the sale to be under way");
        await Promise.all([
          instances[0].stop("SIGKILL"),
          ...names.map((name) => servers("kill", name)),
        ]);
        await servers("start", "postgres");
        const [revived] = await Promise.all([
          start(ports[0]),
          servers("start", "redis"),
          servers("start", "rabbitmq"),
        ]);

        const result = await resultOf(run, 0);
        assert.equal(result.properties["money-settled"], "holds", `${design}`);
        assert.ok(result.excused["clean-conflict"] > 0, "buyers met the outage");
        assert.match(instances[1].stderr, /RabbitMQ is unavailable[^]*RabbitMQ is back/);
        assert.equal(await tickets(), 100, `${design}`);
        await Promise.all([revived.stop("SIGTERM"), instances[1].stop("SIGTERM")]);
      }
    }),
  );
});
