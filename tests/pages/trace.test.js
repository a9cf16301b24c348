import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { HOSTILE, checkLooks, failure, lastseat, read, visit, write } from "./browser.js";

/** @param {string} path */
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const sample = beside("../traces/samples/version-1.trace");

/** @param {string} trace */
const pageOf = (trace) => write("trace.html", lastseat("show", trace, "--format", "html"));

/** @param {import("playwright-core").Page} page */
const heading = (page) => page.locator("#detail h2").innerText();

function hostileTrace() {
  const trace = JSON.parse(read(sample));
  trace.scenario_name = trace.scenario = trace.reproduce = trace.failure.message = HOSTILE;
  for (const event of trace.events) {
    event.text = event.file = HOSTILE;
    const cells = [{ column: HOSTILE, before: HOSTILE, after: HOSTILE }];
    event.detail = { changes: [{ write: "updated", table: HOSTILE, row: HOSTILE, cells }] };
  }
  return write("hostile.trace", JSON.stringify(trace));
}

test("the page opens on the steps of the text story, with the fault and the violation marked", () =>
  visit(pageOf(sample), async (page) => {
    const told = lastseat("show", sample).match(/^ *\d+(?= +\d+:\d\d)/gm) ?? [];
    const drawn = await page
      .locator(".when")
      .evaluateAll((all) => all.map((when) => Number(when.firstChild?.textContent)));
    assert.deepEqual(drawn, told.map(Number));
    assert.match(await page.locator(".step.fault").innerText(), /late-payment/);
    assert.match(await page.locator(".step.violation").last().innerText(), /ticket 2 for A3/);
    assert.match(
      await page.locator("#lanes").innerText(),
      /buyer 1.*buyer 2.*instance.*database.*provider/s,
    );
  }));

test("stepping shows the changed rows, the locks, the money and the source line", () =>
  visit(pageOf(sample), async (page) => {
    assert.match(await page.locator(".money").innerText(), /None has moved/);
    await page.locator(".step", { hasText: "updates seats" }).last().click();
    assert.match(
      await page.locator("#detail code").innerText(),
      /^impl\/flawed\/confirm_any_payment\.hpp:\d+$/,
    );
    assert.match(await page.locator("#detail table").innerText(), /seats A3.*buyer-1.*buyer-2/s);
    assert.match(await page.locator(".locks").innerText(), /has locked .*seats A3/);
    await page.keyboard.press("End");
    assert.match(
      await page.locator(".money").innerText(),
      /buyer 2: paid 50.00, refunded 0.00, 1 ticket/,
    );
  }));

test("the switch keeps the selected step, and the arrow keys then visit every step", () =>
  visit(pageOf(sample), async (page) => {
    await page.keyboard.press("ArrowDown");
    const step = Number((await heading(page)).match(/\d+/));
    await page.getByRole("button", { name: "Every step" }).click();
    assert.match(await heading(page), new RegExp(`^Step ${step} `));
    await page.keyboard.press("ArrowRight");
    assert.match(await heading(page), new RegExp(`^Step ${step + 1} `));
    await page.keyboard.press("s");
    assert.equal(await page.locator("#story").getAttribute("aria-pressed"), "true");
  }));

test("a trace of over 5,000 steps reaches its end, and draws only what is in sight", () => {
  const crowd = ["hot-seat", "--set", "buyers.count=2000", "--seed", "1", "--save", "--json"];
  return visit(pageOf(JSON.parse(lastseat("run", ...crowd)).trace), async (page) => {
    await page.keyboard.press("s");
    await page.keyboard.press("End");
    const [, step, steps] = (await heading(page)).match(/Step (\d+) of (\d+)/) ?? [];
    assert.ok(step === steps && Number(steps) > 5000);
    const box = await page.locator("[aria-current]").boundingBox();
    assert.ok(box && box.y > 0 && box.y + box.height <= 721);
    assert.ok((await page.locator(".step").count()) < 100);
    assert.match(await page.locator("#lanes").innerText(), /other buyers/);
    await page.keyboard.press("Home");
    for (let press = 0; press < 10; press++) await page.keyboard.press("PageDown");
    assert.match(await page.locator("#steps").innerText(), /buyer \d+ asks for A1/);
  });
});

test("a trace's text stays text on the page", () =>
  visit(pageOf(hostileTrace()), async (page) => {
    await page.keyboard.press("ArrowDown");
    assert.equal(await page.locator("img").count(), 0);
    assert.ok((await page.locator("h1").innerText()).endsWith(HOSTILE));
    assert.ok((await page.locator("#steps").innerText()).includes("</script></pre><img"));
  }));

test("Mermaid draws the diagram, and a trace's text stays text in it", () =>
  visit(write("empty.html", "<!doctype html><body></body>"), async (page) => {
    await page.addScriptTag({
      path: beside("../node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js"),
    });
    /** @param {string} trace */
    const draw = async (trace) => {
      const source = JSON.stringify(lastseat("show", trace, "--format", "mermaid"));
      await page.evaluate(
        `mermaid.render("d", ${source}).then(({svg}) => { document.body.innerHTML = svg; })`,
      );
      return (await page.locator("svg text").allTextContents()).join(" ");
    };
    assert.match(await draw(sample), /FAULT late-payment.*VIOLATED no-double-sale/);
    assert.ok((await draw(hostileTrace())).includes(HOSTILE));
    assert.equal(await page.locator("img, image, a, math").count(), 0);
  }));

/**
 * @param {import("playwright-core").Page} page
 * @param {string} selector
 */
async function isInView(page, selector) {
  return page.locator(selector).evaluate((node) => {
    const { left, top, height } = node.getBoundingClientRect();
    return node.contains(document.elementFromPoint(left + 8, top + Math.min(height / 2, 10)));
  });
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string} query
 */
async function search(page, query) {
  await page.keyboard.press("/");
  await page.locator("#query").fill(query);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
}

/**
 * The page of a failure that `run` finds.
 * @param {string} name
 * @param {string} words
 */
function pageOfFailure(name, words) {
  const trace = failure("run", ...words.split(" "));
  return write(`${name}.html`, lastseat("show", trace, "--format", "html"));
}

const crowd = pageOfFailure(
  "crowd",
  "counter-read-then-write --set sale.seats=12 --set buyers.count=24 --set buyers.max_group=1 --property no-oversell",
);
const lock = pageOfFailure("lock", "redis-setnx-then-expire");

// An instance dies unnoticed with a row and 13 Redis keys locked, and that fault is evidence too.
function crashUnderLocks() {
  const trace = JSON.parse(read(sample));
  const locking = trace.events.find((/** @type {any} */ event) => event.locking && event.detail);
  const { role, number, time_us, task } = locking;
  const add = (/** @type {object} */ event) =>
    trace.events.push({ role, number, time_us, task, ...event });
  trace.events.length = trace.events.indexOf(locking) + 1;
  for (let key = 11; key <= 23; key++) {
    const detail = { note: `SET NX lock:${key} for 5 s` };
    add({ kind: "key-claimed", text: "SET NX", key: String(key).padStart(16, "0"), detail });
  }
  add({ kind: "fault", fault: "crash", text: "dies, and the database does not notice" });
  trace.failure.evidence = [trace.events.length - 1];
  const path = write("crash.trace", JSON.stringify(trace));
  return write("crash.html", lastseat("show", path, "--format", "html"));
}

for (const width of [1280, 640, 390]) {
  /**
   * @param {string} name
   * @param {(page: import("playwright-core").Page) => Promise<void>} check
   */
  const look = (name, check) =>
    visit(
      name,
      async (page) => {
        const path = `${process.env.SCREENSHOTS}/${name}.${width}.png`;
        await check(page).finally(() => process.env.SCREENSHOTS && page.screenshot({ path }));
      },
      { viewport: { width, height: 740 } },
    );

  test(`at ${width} px, a failing crowd shows the winning write, with its number in view`, () =>
    look(crowd, async (page) => {
      assert.match(await page.locator("header").innerText(), /the count goes negative/);
      assert.match(await page.locator("#steps").innerText(), /available 1 -> 0/);
      await page.locator(".step", { hasText: "harmful write" }).click();
      assert.match(
        await page.locator("[aria-current] .source").innerText(),
        /^counter_read_then_write/,
      );
      assert.match(await page.locator("#detail table").first().innerText(), /before\safter/);
      await page.locator("#diagram").evaluate((diagram) => diagram.scrollBy(9999, 0));
      assert.ok(await isInView(page, "[aria-current] .when"));
    }));

  test(`at ${width} px, search, the switch and the address all keep to one step`, () =>
    look(lock, async (page) => {
      await search(page, "but it is taken");
      assert.match(await page.locator("#detail").innerText(), /SET NX lock:seat:\d/);
      await search(page, "20");
      await page.keyboard.press("s");
      assert.match(await heading(page), /^Step 20 /);
      await page.reload();
      assert.match(await heading(page), /^Step 20 /);
      await search(page, "no such words");
      assert.equal(await page.locator("#found").innerText(), "No such step");
      await page.keyboard.press("End");
      assert.match(await page.locator(".locks").innerText(), /lock:seat:\d/);
    }));

  test(`at ${width} px, the keyboard reaches every lock that a crash left, and the money`, () =>
    look(crashUnderLocks(), async (page) => {
      await page.keyboard.press("End");
      assert.equal(await page.locator(".step.fault.violation[aria-current]").count(), 1);
      await page.keyboard.press("p");
      await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      const locks = await page.locator(".locks").innerText();
      assert.equal(new Set(locks.match(/lock:\d+|seats A3/g)).size, 14);
      for (let press = 0; press < 50 && !(await isInView(page, ".money p")); press++) {
        await page.keyboard.press("ArrowDown");
        await page.waitForTimeout(50);
      }
      assert.ok(await isInView(page, ".money p"));
      await page.keyboard.press("Escape");
      await page.waitForTimeout(300); // For the smooth scrolling to end.
      await page.keyboard.press("ArrowUp");
      await page.keyboard.press("ArrowDown");
      assert.ok(await isInView(page, "#detail h2"));
    }));
}

test("the page suits light and dark, narrow and wide", () => checkLooks(pageOf(sample)));
