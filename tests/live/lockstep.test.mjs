// The example shops in lockstep: each one's bug is found, shrunk and replayed, and its mend holds.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { lastseat, lastseatServer, resultOf, root, withRig } from "./support.mjs";

/** @typedef {import("./support.mjs").Rig} Rig */

/**
 * @param {Rig} rig
 * @param {number} exitCode
 * @param {string[]} args
 */
function verdict(rig, exitCode, ...args) {
  // Go keeps its build cache in the home folder.
  return resultOf(rig.spawn(lastseat, [...args, "--json"], { HOME: homedir() }), exitCode);
}

const examples = [
  { name: "node", property: "no-double-sale", faults: "all", shows: /taken_seats: no row .misses/ },
  {
    name: "django",
    property: "no-double-sale",
    faults: "all",
    shows: /(released|expires[^]*) -> sold/,
  },
  { name: "go", property: "money-settled", faults: "crash", shows: /FAULT crash/ },
  {
    name: "java",
    property: "refines-model",
    faults: "clock-skew",
    shows: /FAULT clock-skew[^]*status held -> /,
  },
];

for (const { name, property, faults, shows } of examples) {
  test(
    `the ${name} shop breaks ${property}, and its mend does not`,
    withRig(async (rig) => {
      const folder = join(root, "docs/examples/lockstep", name);
      const flags = ["--jobs", "1", "--seeds", "300", "--faults", faults, "--property", property];
      const [found] = (await verdict(rig, 1, "run", join(folder, "shop.toml"), ...flags)).failures;
      assert.ok(found.buyer_count <= 3, found.buyer_count);

      const shown = rig.spawn(lastseat, ["show", found.trace]);
      assert.equal(await shown.exitCode, 0);
      assert.match(shown.stdout, shows);
      assert.equal((await verdict(rig, 1, "replay", found.trace)).properties[property], "violated");

      const mended = await verdict(
        rig,
        0,
        ...["run", join(folder, "mended.toml"), "--jobs", "1", "--seeds", "15"],
      );
      assert.ok(mended.tickets > 0 && mended.statements > 0);
    }),
  );
}

test(
  "the README's story is the output of its command",
  withRig(async (rig) => {
    const readme = readFileSync(join(root, "README.md"), "utf8");
    const shop = join(root, "docs/examples/lockstep/node/shop.toml");
    assert.ok(readFileSync(shop, "utf8").includes(readme.split(/```(?:toml)?\n/)[1]));
    const ran = rig.spawn(lastseat, ["run", shop]);
    assert.equal(await ran.exitCode, 1);
    const story = ran.stdout.replace(/^shop, seed .*\n/m, "");
    assert.ok(story.includes(readme.split(/```(?:text)?\n/)[2]), story);
  }),
);

test(
  "a sweep's digest does not depend on how many clusters ran it",
  withRig(async (rig) => {
    const run = ["run", join(root, "docs/examples/lockstep/node/mended.toml"), "--seeds", "6"];
    const alone = await verdict(rig, 0, ...run, "--jobs", "1");
    assert.equal((await verdict(rig, 0, ...run, "--jobs", "2")).digest, alone.digest);
  }),
);

/**
 * @param {Rig} rig
 * @param {string} setting
 * @param {string[]} args
 */
async function failureOfServer(rig, setting, ...args) {
  const flags = `--allow-flawed --set design.${setting} --port $PORT --provider $PROVIDER_URL`;
  writeFileSync(
    join(rig.folder, "server.toml"),
    `[service]
     command = '"$SERVER" ${flags} --database $DATABASE_URL --redis $REDIS_URL'
     uses = ["postgresql", "redis"]
     env.SERVER = ${JSON.stringify(lastseatServer)}`,
  );
  const run = ["run", "server.toml", "--jobs", "1", "--seeds", "1000", ...args];
  return (await verdict(rig, 1, ...run)).failures[0];
}

test(
  "the proxy's view of transactions shows a provider call under a lock",
  withRig(async (rig) => {
    const found = await failureOfServer(
      rig,
      "checkout=in-transaction",
      "--property",
      "short-locks",
    );
    assert.match(found.message, /while a row lock was held$/);
  }),
);

// The server caches an event's price, so a warm instance makes one call fewer than a fresh one.
test(
  "a lock's blind release comes back on fresh processes, though a cache has moved the race",
  withRig(async (rig) => {
    const only = ["--faults", "pause,redis-loss", "--property", "own-lock-only"];
    const found = await failureOfServer(rig, "hold=redis-blind-release", ...only);
    assert.equal((await verdict(rig, 1, "replay", found.trace)).verdict, "violated");
  }),
);

test(
  "a failure that needs earlier sales is reported as not reproducible",
  withRig(async (rig) => {
    const run = ["run", join(root, "tests/live/shops/weary.toml"), "--jobs", "1"];
    const [found] = (await verdict(rig, 1, ...run)).failures;
    assert.match(found.message, /not reproducible: .* differ at step \d+/);
  }),
);
