// `lastseat drive` against our own server and against the Node example.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import {
  eventually,
  freePort,
  lastseat,
  newPostgres,
  psql,
  root,
  servers,
  urlOf,
  withRig,
} from "./support.mjs";

/** @typedef {import("./support.mjs").Rig} Rig */
/** @typedef {import("./support.mjs").Program} Program */

const hurried = ["--set", "design.job_period=1s", "--set", "design.refund_watch=4s"];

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
 * @param {Program} run
 * @param {number} exitCode
 */
async function resultOf(run, exitCode) {
  assert.equal(await run.exitCode, exitCode, run.stdout + run.stderr);
  return JSON.parse(run.stdout);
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

describe("drive", { concurrency: 4 }, () => {
  test(
    "our server holds under every provider fault, twice on one database, and audit agrees",
    withRig(async (rig) => {
      const { shop, port } = await startOurs(rig);
      const result = await resultOf(drive(rig, [shop], port), 0);
      assert.equal(Object.keys(result.faults_fired).length, 5);
      assert.equal(result.properties["money-settled"], "holds");
      assert.ok("no-deadlock" in result.not_judged && !("no-deadlock" in result.properties));
      const audit = await resultOf(rig.spawn(lastseat, ["audit", result.history, "--json"]), 0);
      assert.equal(audit.tickets, result.tickets);
      await resultOf(drive(rig, [shop], port, ["--faults", "none", "--set", "sale.seats=10"]), 0);
    }),
  );

  test(
    "killing a server, Redis and RabbitMQ in mid-sale loses nothing",
    withRig(async (rig) => {
      const [database, port] = [await newPostgres(), await freePort()];
      const args = [
        "--database",
        database,
        "--redis",
        urlOf("REDIS"),
        "--broker",
        urlOf("BROKER"),
        ...hurried,
      ];
      const start = (/** @type {string} */ own) =>
        rig.server(["--port", own, "--provider", `http://127.0.0.1:${port}`, ...args], {
          HOLD_STRATEGY: "redis",
        });
      const ports = [await freePort(), await freePort()];
      const instances = await Promise.all(ports.map(start));
      const sale = ["sale.seats=300", "buyers.count=400", "buyers.rate=50"].flatMap((key) => [
        "--set",
        key,
      ]);
      const run = drive(rig, instances, port, [
        "--faults",
        "duplicate-webhook,late-payment",
        "--expect-outages",
        ...sale,
      ]);

      const tickets = async () => Number(await psql(database, "SELECT count(*) FROM tickets"));
      await eventually(async () => (await tickets()) >= 10, "the sale to be under way");
      await Promise.all([
        instances[0].stop("SIGKILL"),
        servers("kill", "redis"),
        servers("kill", "rabbitmq"),
      ]);
      await Promise.all([start(ports[0]), servers("start", "redis"), servers("start", "rabbitmq")]);

      const result = await resultOf(run, 0);
      assert.equal(result.properties["money-settled"], "holds");
      assert.ok(result.hold_replies[0] > 0, "some buyers met the dead server");
      assert.ok(
        result.faults_fired["duplicate-webhook"] > 0 && result.faults_fired["late-payment"] > 0,
      );
      assert.match(instances[1].stderr, /RabbitMQ is unavailable[^]*RabbitMQ is back/);
      assert.equal(await tickets(), 300);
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
      assert.equal(
        (await resultOf(drive(rig, [shop], port), 0)).properties["ticket-once"],
        "holds",
      );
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
      await eventually(() => existsSync(join(rig.folder, "lastseat-notices.jsonl")), "a ticket");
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
      await eventually(
        async () => (await shop.call("GET /api/events/1/seats")).status === 200,
        "the sale",
      );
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
      await refused(drive(rig, [await rig.server()], port), /without --provider/);
      await shop.stop("SIGTERM");
      await refused(drive(rig, [shop], port), /GET \/healthz: Connection refused/);
    }),
  );
});
