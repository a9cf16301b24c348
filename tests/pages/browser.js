import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

/** Text that would run, fetch or restructure something if a page took it for markup. */
export const HOSTILE =
  '</script></pre><img src="x.png" onerror="document.title=1"> `a` *b* [c](d) | %%{}%% $$e$$; #35; end';

const program = resolve(process.env.LASTSEAT ?? "build/lastseat");
const folder = mkdtempSync(join(tmpdir(), "lastseat-pages-"));
const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
});

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @param {string[]} words */
export function lastseat(...words) {
  return execFileSync(program, words, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 });
}

/**
 * The path of the trace that a failing command saves.
 * @param {string[]} words
 * @returns {string}
 */
export function failure(...words) {
  const ran = spawnSync(program, [...words, "--json"], { cwd: folder, encoding: "utf8" });
  assert.equal(ran.status, 1, ran.stderr);
  return JSON.parse(ran.stdout).failures[0].trace;
}

/**
 * @param {string} name
 * @param {string} content
 */
export function write(name, content) {
  writeFileSync(join(folder, name), content);
  return name;
}

/** @param {string} name */
export function read(name) {
  return readFileSync(resolve(folder, name), "utf8");
}

/**
 * Opens a file with the network off. The test fails if the page logs an error or wants another file.
 * @param {string} name
 * @param {(page: import("playwright-core").Page) => Promise<void>} check
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function visit(name, check, options) {
  const url = pathToFileURL(join(folder, name)).href;
  const page = await browser.newPage({ offline: true, ...options });
  /** @type {string[]} */
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  page.on("request", (request) => !request.url().startsWith(url) && troubles.push(request.url()));
  await page.goto(url);
  await check(page);
  await page.close();
  assert.deepEqual(troubles, []);
}

/**
 * Checks that the page follows the reader's colour scheme, and fits a phone and a desktop.
 * @param {string} name
 */
export async function checkLooks(name) {
  for (const [colorScheme, width] of /** @type {const} */ ([
    ["light", 360],
    ["dark", 360],
    ["light", 1400],
    ["dark", 1400],
  ])) {
    await visit(
      name,
      async (page) => {
        const [paper, overflow] = await page.evaluate(() => [
          Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)),
          document.documentElement.scrollWidth - innerWidth,
        ]);
        assert.equal(paper < 128, colorScheme === "dark");
        assert.equal(overflow, 0);
      },
      { colorScheme, viewport: { width, height: 740 } },
    );
  }
}
