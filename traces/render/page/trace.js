// Draws the sequence diagram. Whatever comes from a trace reaches the page as text nodes only.

/**
 * @typedef {object} Step
 * @property {string} time
 * @property {string} who
 * @property {string} what
 * @property {{from: number, to: number, reply: boolean}} [arrow] Between indexes into `lanes`.
 * @property {boolean} [crowded] Its lane is shared, and so does not say who acted.
 * @property {string} marks "fault", "violation", both or neither.
 * @property {string} [code]
 * @property {string} [sql]
 * @property {string} [parameters]
 * @property {string} [result]
 * @property {{title: string, cells: string[][]}[]} [rows] A cell is its column, before and after.
 * @property {[panel: string, key: string, text: string][]} [changes] Empty text removes a line.
 */

const ROW_HEIGHT = 46;
// Only the rows in sight exist, and this many on each side, so a long trace costs nothing extra.
const SPARE_ROWS = 20;
const MOST_PANEL_LINES = 12;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {{lanes: string[], story: number[], verbose: boolean, steps: Step[]}} */
const trace = JSON.parse(byId("data").textContent ?? "");
const diagram = byId("diagram");

const view = {
  all: false,
  /** The indexes of the steps listed. @type {number[]} */
  shown: [],
  /** The lanes that they use. @type {number[]} */
  lanes: [],
  /** The index of the selected step. */
  current: 0,
};

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {Step} step */
function drawTrack({ arrow, who, what, crowded, code }) {
  const from = arrow ? view.lanes.indexOf(arrow.from) : 0;
  const to = arrow ? view.lanes.indexOf(arrow.to) : view.lanes.length - 1;
  const direction = from === to ? "still" : from < to ? "right" : "left";
  const track = element(
    "div",
    "track",
    element("div", "caption", element("span", "", crowded ? `${who} ${what}` : what)),
    element("div", `arrow ${arrow ? direction : "across"} ${arrow?.reply ? "reply" : ""}`),
  );
  if (code) {
    const side = from + to < view.lanes.length - 1 ? "after" : "before";
    track.append(element("code", `source ${side}`, code.replace(/.*\//, "")));
  }
  track.style.setProperty("--from", String(Math.min(from, to)));
  track.style.setProperty("--span", String(Math.abs(to - from)));
  return track;
}

/** @param {number} position In `view.shown`. */
function drawRow(position) {
  const index = view.shown[position];
  const step = trace.steps[index];
  const when = element("div", "when", String(index + 1), element("time", "", step.time));
  const row = element("div", `step ${step.marks}`, when, drawTrack(step));
  row.style.top = `${position * ROW_HEIGHT}px`;
  row.title = `${step.who} ${step.what}`;
  if (index === view.current) row.setAttribute("aria-current", "step");
  row.addEventListener("click", () => select(position));
  return row;
}

function drawRows() {
  const first = Math.floor(diagram.scrollTop / ROW_HEIGHT) - SPARE_ROWS;
  const end = first + Math.ceil(diagram.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
  const rows = [];
  for (let at = Math.max(first, 0); at < Math.min(end, view.shown.length); at++) {
    rows.push(drawRow(at));
  }
  byId("steps").replaceChildren(...rows);
}

/**
 * A panel as it stands after the selected step, with its latest changes first.
 * @param {string} panel
 * @param {string} whenEmpty
 */
function drawPanel(panel, whenEmpty) {
  /** @type {Map<string, {text: string, index: number}>} */
  const lines = new Map();
  for (let index = 0; index <= view.current; index++) {
    for (const [name, key, text] of trace.steps[index].changes ?? []) {
      if (name !== panel) continue;
      lines.delete(key);
      if (text) lines.set(key, { text, index });
    }
  }
  const items = [...lines.values()]
    .reverse()
    .map(({ text, index }) => element("li", index === view.current ? "changed" : "", text));
  const beyond = items.splice(MOST_PANEL_LINES);
  const more = element("summary", "faint", `and ${beyond.length} more`);
  if (beyond.length) items.push(element("details", "", more, ...beyond));
  const content = items.length ? element("ul", "", ...items) : element("p", "faint", whenEmpty);
  return element("section", panel, element("h3", "", panel), content);
}

/** @param {{title: string, cells: string[][]}} row */
function drawChangedRow({ title, cells }) {
  const lines = cells.map((cell) =>
    element("tr", "", ...cell.map((text) => element("td", "", text))),
  );
  const headings = ["column", "before", "after"].map((text) => element("th", "", text));
  const head = element("tr", "", ...headings);
  return element("table", "", element("caption", "", title), head, ...lines);
}

function drawDetail() {
  const step = trace.steps[view.current];
  const parts = [
    element("h2", "", `Step ${view.current + 1} of ${trace.steps.length}, at ${step.time}`),
    element("p", "", element("b", "", step.who), ` ${step.what}`),
  ];
  if (step.code) parts.push(element("h3", "", "source"), element("code", "", step.code));
  if (step.sql) parts.push(element("pre", "", `${step.sql}\n${step.parameters}`.trim()));
  if (step.result) parts.push(element("h3", "", "result"), element("p", "", step.result));
  if (step.rows) parts.push(element("h3", "", "changed rows"), ...step.rows.map(drawChangedRow));
  parts.push(drawPanel("locks", "None is held."), drawPanel("money", "None has moved."));
  byId("detail").replaceChildren(...parts);
  byId("panel").scrollTop = 0;
  history.replaceState(null, "", `#${view.all ? "all" : "story"}-${view.current + 1}`);
}

/** @param {number} wanted A position in `view.shown`, or beyond either end. */
function select(wanted) {
  if (view.shown.length > 0) {
    const position = Math.max(0, Math.min(wanted, view.shown.length - 1));
    view.current = view.shown[position];
    const top = position * ROW_HEIGHT;
    const room = diagram.clientHeight - byId("lanes").offsetHeight - ROW_HEIGHT;
    diagram.scrollTop = Math.min(top, Math.max(diagram.scrollTop, top - room));
    drawDetail();
  }
  drawRows();
  // If both do not fit, the arrow wins.
  for (const part of document.querySelectorAll("[aria-current] :is(.caption span, .arrow)")) {
    part.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

/** @param {number} distance */
function move(distance) {
  select(view.shown.indexOf(view.current) + distance);
}

/**
 * Lists every step, or only the story. The selected step is listed in either.
 * @param {boolean} all
 */
function show(all) {
  view.all = all;
  view.shown = all ? [...trace.steps.keys()] : [...new Set([...trace.story, view.current])];
  view.shown.sort((left, right) => left - right);
  const arrows = view.shown.flatMap((index) => trace.steps[index].arrow ?? []);
  const used = new Set(arrows.flatMap(({ from, to }) => [from, to]));
  view.lanes = [...used].sort((left, right) => left - right);
  diagram.style.setProperty("--lanes", String(Math.max(view.lanes.length, 1)));
  diagram.style.setProperty("--row-height", `${ROW_HEIGHT}px`);
  byId("lanes").replaceChildren(
    ...view.lanes.map((lane) => element("span", "", trace.lanes[lane])),
  );
  byId("steps").style.height = `${view.shown.length * ROW_HEIGHT}px`;
  byId("story").setAttribute("aria-pressed", String(!all));
  byId("all").setAttribute("aria-pressed", String(all));
  select(view.shown.indexOf(view.current));
}

/** @param {number} index */
function goTo(index, all = view.all || !trace.story.includes(index)) {
  view.current = index;
  show(all);
}

/** Goes to the step with that number, or to the next whose text has those words. */
function find(/** @type {string} */ query) {
  const words = query.trim().toLowerCase();
  const matches = [...trace.steps.keys()].filter((index) => {
    if (/^\d+$/.test(words)) return index + 1 === Number(words);
    const { who, what, code, sql, parameters, result } = trace.steps[index];
    return [who, what, code, sql, parameters, result].join(" ").toLowerCase().includes(words);
  });
  const next = matches.find((index) => index > view.current) ?? matches[0];
  byId("found").textContent = matches.length
    ? `${matches.indexOf(next) + 1} of ${matches.length}`
    : "No such step";
  if (matches.length) goTo(next);
}

function followAddress() {
  const [, mode, number] = /^#(all|story)-(\d+)$/.exec(location.hash) ?? [];
  if (trace.steps[Number(number) - 1]) return goTo(Number(number) - 1, mode === "all");
  const all = trace.verbose || trace.story.length === 0;
  if (trace.steps.length > 0) goTo(all ? 0 : trace.story[0], all);
}

/** @type {Record<string, (() => void) | undefined>} */
const keys = {
  ArrowDown: () => move(1),
  ArrowRight: () => move(1),
  ArrowUp: () => move(-1),
  ArrowLeft: () => move(-1),
  PageDown: () => move(10),
  PageUp: () => move(-10),
  Home: () => select(0),
  End: () => select(Infinity),
  s: () => show(!view.all),
  S: () => show(!view.all),
  p: () => byId("panel").focus(),
  P: () => byId("panel").focus(),
  "/": () => byId("query").focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return diagram.focus();
  // In the panel and the search box, keys scroll and type as usual.
  const scrolls = /^(Arrow(Up|Down)|Page|Home|End)/.test(event.key);
  if (event.target === byId("query") || (scrolls && byId("panel").matches(":focus-within"))) return;
  const action = keys[event.key];
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
byId("story").addEventListener("click", () => show(false));
byId("all").addEventListener("click", () => show(true));
byId("back").addEventListener("click", () => move(-1));
byId("next").addEventListener("click", () => move(1));
diagram.addEventListener("scroll", drawRows);
window.addEventListener("resize", drawRows);
byId("find").addEventListener("submit", (event) => {
  event.preventDefault();
  find(/** @type {HTMLInputElement} */ (byId("query")).value);
});
window.addEventListener("hashchange", followAddress);
followAddress();
