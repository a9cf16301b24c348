// `lastseat drive`, with no settings of the sale, against a shop with one bug at a time.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import { freePort, lastseat, root, withRig } from "./support.mjs";

const file = join(root, "tests/live/rigged_shop.mjs");
const named = [...readFileSync(file, "utf8").matchAll(/bug\("(.+?)"\)/g)].map((match) => match[1]);
const harmless = ["none", "whole-second-clock"];

describe("a planted bug", { concurrency: 10 }, () => {
  for (const bug of new Set([...harmless, ...named])) {
    const expected = harmless.includes(bug) ? "holds" : "violated";
    test(
      `${bug}: ${expected}`,
      withRig(async (rig) => {
        const port = await freePort();
        const env = { BUG: bug, PROVIDER_URL: `http://127.0.0.1:${port}` };
        const shop = await rig.spawn(process.execPath, [file], env).listening();
        // A shop that keeps money would otherwise be given ten minutes to return it.
        const brief = ["--set", "sale.settle_for=10s"];
        const drive = async (/** @type {string} */ seed) => {
          const flags = ["--port", port, "--seed", seed, "--json", ...brief];
          const run = rig.spawn(lastseat, ["drive", shop.url, ...flags]);
          await run.exitCode;
          return { verdict: JSON.parse(run.stdout || "{}").verdict, text: run.stdout + run.stderr };
        };
        let result = await drive("1");
        // Who wins a live race is not ours to choose, so a bug that needs one gets a second seed.
        if (result.verdict === "holds" && expected === "violated") result = await drive("2");
        assert.equal(result.verdict, expected, result.text);
      }),
    );
  }
});
