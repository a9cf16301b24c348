// Shops with routes of their own, through `lastseat walk` and `run`.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { lastseat, root, withRig } from "./support.mjs";

const shops = join(root, "tests/live/shops");

for (const [language, command] of [
  ["Node", "node stripe.mjs"],
  ["Python", "/usr/bin/python3 stripe_shop.py"],
]) {
  test(
    `Stripe's library for ${language} completes every flow at its default address`,
    withRig(async (rig) => {
      const walk = rig.spawn(lastseat, ["walk", join(shops, "stripe.toml")], { SHOP: command });
      assert.equal(await walk.exitCode, 0, walk.stdout + walk.stderr);
      assert.match(walk.stdout, /has the ticket/);
    }),
  );
}

/**
 * @param {import("./support.mjs").Rig} rig
 * @param {string} command
 * @param {string} steps They start at line 2.
 */
async function describedBy(rig, command, steps, uses = "", sale = "[sale]\nseats = 1") {
  writeFileSync(
    join(rig.folder, "shop.toml"),
    `[[shop.hold]]\n${steps}
     [[shop.pay]]\npost = "/"\njson = "$card"
     [[shop.look]]\nget = "/"\nread.sold = "false"
     [service]\ncommand = 'node "$ECHO"'\n${uses}\n${sale}`,
  );
  const run = rig.spawn(lastseat, [command, "shop.toml"], { ECHO: join(shops, "echo.mjs") });
  await run.exitCode;
  return run;
}

const mistakes = [
  ["bad jq", 'post = "/"\nread.booking = ".id |"', /shop.toml:3: read.booking is not valid jq/],
  ["a missing field", 'post = "/"\nread.booking = ".id"', /shop.toml:3: .* answered 200 {"word"/],
  ["a bare name", 'post = "/$seat"\nread.booking = "1"', /shop.toml:2: to fill \$seat in, write/],
  ["a 404", 'post = "/missing"\nread.booking = ".word"', /shop.toml:1: POST .* answered 404 {"/],
];

for (const [what, steps, says] of /** @type {[string, string, RegExp][]} */ (mistakes)) {
  test(
    `${what} exits 2 with its line, and gets no verdict`,
    withRig(async (rig) => {
      const run = await describedBy(rig, "run", steps);
      assert.equal(await run.exitCode, 2);
      assert.match(run.stderr, says);
      assert.doesNotMatch(run.stdout, /HOLDS|VIOLATED/);
    }),
  );
}

test(
  "a hold that names no seat exits 2, where there are several",
  withRig(async (rig) => {
    const run = await describedBy(rig, "run", 'post = "/"\nread.booking = ".word"', "", "");
    assert.equal(await run.exitCode, 2);
    assert.match(run.stderr, /shop.toml:1: shop.hold sends no \$seat/);
  }),
);

test(
  "a shop holds though its sessions end, it has no step to pay, and it says only what is sold",
  withRig(async (rig) => {
    const run = rig.spawn(lastseat, ["run", join(shops, "terse.toml"), "--seeds", "60"]);
    assert.equal(await run.exitCode, 0, run.stdout + run.stderr);
    assert.match(run.stderr, /dialled \/nowhere\/daemon.sock, which is not there/);
  }),
);

const listed = String.raw`read.tickets = "[.tickets[]?.ticketId]"
  [[shop.come_back]]
  post = '/api/bookings/\($booking)/return'
  read.state = ".status"`;

for (const [
  what,
  build,
  more,
  code,
  says,
] of /** @type {[string, string, string, number, RegExp][]} */ ([
  ["is not judged if no ticket is read", "buggy", "", 3, /shop.look reads no tickets/],
  ["breaks if they are read", "buggy", listed, 1, /VIOLATED ticket-once/],
  ["holds though another page only says sold", "mended", listed, 0, /HOLDS/],
])) {
  test(
    `ticket-once ${what}`,
    withRig(async (rig) => {
      const terse = readFileSync(join(shops, "terse.toml"), "utf8");
      const command = `"$TERSE" ${build}`.replaceAll('"', '\\"');
      writeFileSync(
        join(rig.folder, "shop.toml"),
        terse.replace("terse.mjs mended", () => command) + more,
      );
      const run = rig.spawn(
        lastseat,
        ["run", "shop.toml", "--seeds", "20", "--property", "ticket-once"],
        { TERSE: join(shops, "terse.mjs") },
      );
      assert.equal(await run.exitCode, code, run.stdout + run.stderr);
      assert.match(run.stdout, says);
    }),
  );
}

for (const [what, env, code] of /** @type {[string, Record<string, string>, number][]} */ ([
  ["buys a ticket from a shop that trusts its order number", { IDS: "serial" }, 1],
  ["lacks the shop's own mark", { IDS: "serial", SITE: "1" }, 0],
  ["cannot name a UUID", { IDS: "uuid" }, 0],
])) {
  test(
    `another shop's Checkout Session ${what}`,
    withRig(async (rig) => {
      const only = ["--seeds", "40", "--property", "paid-before-ticket"];
      const run = rig.spawn(lastseat, ["run", join(shops, "trusting.toml"), ...only], env);
      assert.equal(await run.exitCode, code, run.stdout + run.stderr);
      const says =
        code === 1 ? /another shop's "paid" webhook/ : /a stranger's look[^]*a stranger's pay/;
      assert.match(run.stdout, says);
    }),
  );
}

test(
  "a redirect to where signing in leads is a success",
  withRig(async (rig) => {
    const steps = `post = "/home"\nread.booking = "7"\n[[shop.sign_in]]\npost = "/home"`;
    const { stdout, stderr } = await describedBy(rig, "walk", steps);
    assert.match(stdout, /booking = 7/, stderr);
  }),
);

test(
  "a token that is read after signing in again replaces the sign-in's",
  withRig(async (rig) => {
    const steps = String.raw`get = '/?q=\($token)'
      read.token = '.query + " and rotated"'
      [[shop.hold]]
      get = '/?q=\($token)'
      read.booking = ".query"
      [[shop.sign_in]]
      post = "/token"
      read.token = "."`;
    const { stdout, stderr } = await describedBy(rig, "walk", steps);
    assert.match(stdout, /booking = "renewed and rotated"/, stderr);
  }),
);

test(
  "a value stays text wherever it is filled in",
  withRig(async (rig) => {
    const steps = String.raw`get = "/"
      read.word = ".word"
      [[shop.hold]]
      post = '/a/\($word)?q=\($word)'
      headers.X-Word = '\($word)'
      json = "{w: $word}"
      read.same_1 = "[.path, .query, .header, .json.w] | unique == [$word]"
      [[shop.hold]]
      post = "/"
      form = "{w: $word}"
      read.same_2 = ".form == $word"
      [[shop.hold]]
      post = "/"
      graphql = "query ($word: String!) { a }"
      read.same_3 = ".json.variables.word == $word"
      [[shop.hold]]
      sql = "SELECT $word::text AS w"
      read.same_4 = ".[0].w == $word"
      [[shop.hold]]
      command = 'printf %s "$word"'
      read.same_5 = ". == $word"
      read.booking = "1"`;
    const { stdout, stderr } = await describedBy(rig, "walk", steps, 'uses = ["postgresql"]');
    assert.equal(stdout.match(/same_\d = true/g)?.length, 5, stdout + stderr);
  }),
);

test(
  "init writes a file that loads, and never over another",
  withRig(async (rig) => {
    assert.equal(await rig.spawn(lastseat, ["init"]).exitCode, 0);
    assert.equal(await rig.spawn(lastseat, ["list", "shop.toml"]).exitCode, 0);
    writeFileSync(join(rig.folder, "shop.toml"), "mine");
    assert.equal(await rig.spawn(lastseat, ["init"]).exitCode, 2);
    assert.equal(readFileSync(join(rig.folder, "shop.toml"), "utf8"), "mine");
  }),
);
