// Starts the programs under test, on free loopback ports, and talks to them.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const build = resolve(root, process.env.LASTSEAT_BUILD ?? "build");
export const lastseat = join(build, "lastseat");
export const lastseatServer = join(build, "lastseat-server");
export const secrets = {
  STRIPE_SECRET_KEY: "sk_test_for_these_tests",
  STRIPE_WEBHOOK_SECRET: "whsec_for_these_tests",
  LASTSEAT_ADMIN_TOKEN: "admin-token-for-these-tests",
};
export const asAdmin = { Authorization: `Bearer ${secrets.LASTSEAT_ADMIN_TOKEN}` };
export const execute = promisify(execFile);

/** @typedef {Record<string, string>} Strings */

/** Everything that one test starts, which `close` ends and removes. */
export class Rig {
  folder = mkdtempSync(join(tmpdir(), "lastseat-live-"));
  /** @type {Program[]} */
  #programs = [];

  /**
   * @param {string} file
   * @param {string[]} args
   * @param {Strings} [env]
   */
  spawn(file, args, env = {}) {
    const program = new Program(
      file,
      args,
      { PATH: process.env.PATH ?? "", ...secrets, ...env },
      this.folder,
    );
    this.#programs.push(program);
    return program;
  }

  /**
   * @param {string[]} [args]
   * @param {Strings} [env]
   */
  server(args = [], env = {}) {
    return this.spawn(lastseatServer, ["--port", "0", ...args], env).listening();
  }

  /** @param {string[]} [args] */
  provider(args = []) {
    return this.spawn(lastseat, ["provider", "--port", "0", ...args]).listening();
  }

  async close() {
    await Promise.all(this.#programs.map((program) => program.stop("SIGKILL")));
    rmSync(this.folder, { recursive: true });
  }
}

/**
 * @param {(rig: Rig) => Promise<void>} body
 * @returns {() => Promise<void>}
 */
export function withRig(body) {
  return async () => {
    const rig = new Rig();
    await body(rig).finally(() => rig.close());
  };
}

export class Program {
  stdout = "";
  stderr = "";
  url = "";
  running = true;

  /**
   * @param {string} file
   * @param {string[]} args
   * @param {Strings} env
   * @param {string} cwd
   */
  constructor(file, args, env, cwd) {
    this.child = spawn(file, args, { env, cwd });
    this.child.stdout.on("data", (chunk) => (this.stdout += chunk));
    this.child.stderr.on("data", (chunk) => (this.stderr += chunk));
    /** @type {Promise<number | null>} */
    this.exitCode = once(this.child, "close").then(([code]) => {
      this.running = false;
      return code;
    });
  }

  async listening() {
    this.url = await eventually(() => {
      assert.ok(this.running, `it did not start: ${this.stderr}`);
      return /^listening on (\S+)\n/.exec(this.stdout)?.[1];
    }, "it to listen");
    return this;
  }

  /** @param {NodeJS.Signals} signal */
  stop(signal) {
    this.child.kill(signal);
    return this.exitCode;
  }

  /**
   * Each call has a connection of its own.
   * @param {string} route Such as "GET /healthz".
   * @param {Strings} [headers]
   * @param {object | string} [body]
   * @returns {Promise<{status: number, body: any}>}
   */
  async call(route, headers = {}, body = "") {
    const [method, path] = route.split(" ");
    const sent = request(this.url + path, { method, headers, agent: false });
    sent.end(typeof body === "string" ? body : JSON.stringify(body));
    const [response] = await once(sent, "response");
    return { status: response.statusCode, body: JSON.parse(await text(response)) };
  }

  /**
   * @param {string} user
   * @param {string} seatCode
   */
  hold(user, seatCode, eventId = 1) {
    return this.call("POST /api/bookings/holds", { "X-User-Id": user }, { eventId, seatCode });
  }
}

/**
 * The JSON that a command prints.
 * @param {Program} run
 * @param {number} exitCode
 */
export async function resultOf(run, exitCode) {
  assert.equal(await run.exitCode, exitCode, run.stdout + run.stderr);
  return JSON.parse(run.stdout);
}

/**
 * Asks until the answer is truthy.
 * @template T
 * @param {() => T | Promise<T>} ask
 * @param {string} what
 * @returns {Promise<NonNullable<T>>}
 */
export async function eventually(ask, what) {
  for (const giveUp = Date.now() + 90_000; Date.now() < giveUp; await sleep(20)) {
    const answer = await ask();
    if (answer) return answer;
  }
  assert.fail(`gave up waiting for ${what}`);
}

/** @param {import("node:net").Server} server */
export async function listen(server, port = 0) {
  await once(server.listen(port, "127.0.0.1"), "listening");
  return /** @type {import("node:net").AddressInfo} */ (server.address()).port;
}

/** For a program that must know another's port before that one starts. */
export async function freePort() {
  for (;;) {
    const server = createServer();
    // Below the range from which the kernel gives ports to clients.
    const port = await listen(server, 10_000 + Math.floor(Math.random() * 10_000)).catch(() => 0);
    await once(server.close(), "close");
    if (port !== 0) return String(port);
  }
}

/** @param {"POSTGRES" | "REDIS" | "BROKER"} name */
export function urlOf(name) {
  return process.env[`LASTSEAT_${name}_URL`] ?? assert.fail("run this through ./dev live");
}

/**
 * @param {string} url
 * @param {string} statement
 */
export async function psql(url, statement) {
  return (await execute("psql", ["-XAtq", "-c", statement, url])).stdout.trim();
}

let databases = 0;

/** An empty database on the throwaway PostgreSQL. */
export async function newPostgres() {
  const name = `test_${process.pid}_${++databases}`;
  await psql(urlOf("POSTGRES"), `CREATE DATABASE ${name}`);
  return urlOf("POSTGRES").replace(/postgres$/, name);
}

/**
 * @param {"kill" | "start"} action
 * @param {"postgres" | "redis" | "rabbitmq"} name
 */
export async function servers(action, name) {
  await execute(join(root, "tests/live/servers"), [action, name]);
}

/**
 * How often each value occurs.
 * @param {(string | number)[]} values
 */
export function tally(values) {
  /** @type {Record<string, number>} */
  const counts = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}
