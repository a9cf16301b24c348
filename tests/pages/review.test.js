import assert from "node:assert/strict";
import { test } from "node:test";

import MarkdownIt from "markdown-it";

import { HOSTILE, checkLooks, lastseat, read, visit, write } from "./browser.js";

const scenario = write(
  "<b>mine|*.toml",
  `base = "read-then-write"\nsummary = ${JSON.stringify(HOSTILE)}\ncheck = { max_faults = 0, detours = 0 }`,
);
for (const output of ["review.html", "review.md"]) {
  lastseat(
    "review",
    scenario,
    "--vary",
    "design.fence=unique-index,none",
    "--seeds",
    "200",
    "--output",
    output,
  );
}
const markdown = new MarkdownIt({ html: true, linkify: true }).render(read("review.md"));
write("review.md.html", `<!doctype html><meta charset="utf-8">${markdown}`);

for (const name of ["review.html", "review.md.html"]) {
  test(`in ${name}, the cell that the variation changed leads to its story`, () =>
    visit(name, async (page) => {
      const column = (await page.locator("thead tr > *").allInnerTexts()).indexOf("no-double-sale");
      const cells = page.locator(`tbody tr > :nth-child(${column + 1})`);
      assert.match((await cells.allInnerTexts()).join("|"), /^proved\|violated\s\(?changed/);
      await cells.last().getByRole("link").click();
      const story = page.locator("h3:target + pre, h3:has(:target) + pre");
      assert.match(await story.innerText(), /^VIOLATED no-double-sale.*find again: lastseat run/s);
    }));

  test(`in ${name}, a scenario's name and summary stay text`, () =>
    visit(name, async (page) => {
      const text = (await page.locator("body").innerText()).replaceAll("\u2060", "");
      assert.ok(text.includes(HOSTILE));
      assert.ok(text.includes("<b>mine|*, design.fence=none"));
      assert.equal(await page.locator("img, em, a:not([href^='#'], [id])").count(), 0);
    }));
}

test("the review suits light and dark, narrow and wide", () => checkLooks("review.html"));
