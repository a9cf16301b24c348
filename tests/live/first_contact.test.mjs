// What lockstep says of a service that it cannot test, and what it leaves behind.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import { eventually, lastseat, listen, resultOf, root, withRig } from "./support.mjs";

/** @typedef {import("./support.mjs").Rig} Rig */

const shop = join(root, "docs/examples/node-service/server.mjs");

/**
 * Runs a service whose command is a Node script.
 * @param {Rig} rig
 * @param {string} script
 */
function run(rig, script, keys = "", env = {}, flags = ["--jobs", "1"]) {
  writeFileSync(join(rig.folder, "main.cjs"), script);
  writeFileSync(
    join(rig.folder, "shop.toml"),
    `[service]\ncommand = '"$NODE" main.cjs mended $PORT'\n${keys}`,
  );
  return rig.spawn(lastseat, ["run", "shop.toml", ...flags], { NODE: process.execPath, ...env });
}

const serve = (status = 200) =>
  `require("http").createServer((_, out) => out.writeHead(${status}).end())
     .listen(process.env.PORT, "127.0.0.1");`;
const example = `import(${JSON.stringify(shop)});`;

const mistakes = [
  { what: "fails", script: 'throw "no config"', says: /exited with code 1[^]*no config/ },
  { what: "never listens", script: "setInterval(() => {}, 1000)", says: /never listens on \$PORT/ },
  { what: "is never ready", script: serve(404), says: /never becomes ready.*404.*service\.ready/ },
  { what: "spins", script: serve() + "setTimeout(() => { for (;;); })", says: /rest: thread \d+/ },
  {
    what: "cannot be set up",
    keys: "setup = 'echo no schema; exit 3'",
    says: /service\.setup exited with code 3[^]*no schema/,
  },
  {
    what: "needs a server that is missing",
    keys: "uses = ['redis']",
    env: { PATH: "/nowhere" },
    says: /Redis, and its server is not installed.*apt-get install/,
  },
  {
    what: "speaks TLS to the database",
    script: 'require("tls").connect(+process.env.PGPORT, "127.0.0.1")',
    keys: "uses = ['postgresql']",
    says: /lockstep does not proxy: TLS.*sslmode=disable/,
  },
];

for (const { what, script = "", keys, env, says } of mistakes) {
  test(
    `a service that ${what} gets no verdict, and is told why`,
    withRig(async (rig) => {
      const refused = run(rig, script, keys, env);
      assert.equal(await refused.exitCode, 2, refused.stdout + refused.stderr);
      assert.match(refused.stderr, says);
    }),
  );
}

test(
  "a service cannot reach another server on this machine",
  withRig(async (rig) => {
    let connections = 0;
    const other = createServer(() => connections++).unref();
    const port = await listen(other);
    const refused = run(rig, `require("net").connect(${port}, "127.0.0.1")`);
    assert.equal(await refused.exitCode, 2);
    assert.ok(refused.stderr.includes(`dialled 127.0.0.1:${port}, and was refused`));
    assert.equal(connections, 0);
  }),
);

test(
  "a service that dies in a sale breaks no-service-error, with the end of its log",
  withRig(async (rig) => {
    const dying = `require("diagnostics_channel").subscribe("http.server.request.start", (it) => {
      if (it.request.method === "DELETE") { console.log("last words"); process.exit(7); }
    });`;
    const flags = ["--json", "--jobs", "1", "--faults", "none", "--property", "no-service-error"];
    const { failures } = await resultOf(run(rig, dying + example, "", {}, flags), 1);
    assert.match(failures[0].message, /exited with code 7.*last words/);
  }),
);

/** The names of the processes that have inherited this variable. */
function processesWith(/** @type {string} */ variable) {
  return readdirSync("/proc").flatMap((id) => {
    try {
      const has = readFileSync(`/proc/${id}/environ`, "utf8").includes(variable);
      return has ? [readFileSync(`/proc/${id}/comm`, "utf8").trim()] : [];
    } catch {
      return [];
    }
  });
}

for (const signal of /** @type {const} */ (["SIGINT", "SIGKILL"])) {
  test(
    `no process outlives ${signal}, even one that has left its session`,
    withRig(async (rig) => {
      const daemon = 'require("child_process").spawn("sleep", ["9999999"], { detached: true });';
      const sweep = run(rig, daemon + example, "uses = ['postgresql']", { MARK: rig.folder });
      const marked = () => processesWith(`MARK=${rig.folder}`);
      await eventually(() => marked().includes("sleep"), "the service to start");
      await sweep.stop(signal);
      await eventually(() => marked().length === 0, "its processes to end");
    }),
  );
}
