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

for (const [setting, property] of [
  ["checkout=in-transaction", "short-locks"],
  ["hold=redis-blind-release", "own-lock-only"],
]) {
  test(
    `the proxies' view shows that ${setting} breaks ${property}`,
    withRig(async (rig) => {
      const flags = `--allow-flawed --set design.${setting} --port $PORT --provider $PROVIDER_URL`;
      writeFileSync(
        join(rig.folder, "server.toml"),
        `[service]
         command = '"$SERVER" ${flags} --database $DATABASE_URL --redis $REDIS_URL'
         uses = ["postgresql", "redis"]
         env.SERVER = ${JSON.stringify(lastseatServer)}`,
      );
      const only = ["--jobs", "1", "--seeds", "1000", "--expect", property];
      await verdict(rig, 0, "run", "server.toml", ...only);
    }),
  );
}
