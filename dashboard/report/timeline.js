// The lanes of a run within a span of time that can be zoomed, and the log of the chosen one.

/** @import { Entry, Lane, Run } from "./types.js" */
import { h, render, within } from "../page/dom.js";
import { card, empty } from "../page/layout.js";
import { number } from "../page/text.js";
import { logItem, offset, readLog } from "./log.js";

const GROUPS = { faults: "Faults", steps: "Steps", nodes: "Nodes", pods: "Pods", objects: "Other objects" };
/** How many lanes of a group, and how many entries of a log, are shown at first and with each "more". */
const PAGE = { lanes: 12, log: 200 };
/** How many pieces a lane is drawn in at most. */
const PIECES = 600;

/**
 * The lanes that a finding names come first, then those that were not well, then those that changed last.
 * @param {Run} run
 */
function ranked(run) {
  const named = new Set(run.findings.flatMap((it) => it.objects));
  /** @param {Lane} lane */
  const rank = ({ group, name, states, marks }) => {
    if (group === "faults" || group === "steps") return 0;
    if (named.has(name)) return Number.MAX_SAFE_INTEGER;
    const unwell = states.filter(([, look]) => look && ["bad", "warn", "off"].includes(look[0]));
    return group === "objects" ? (marks.at(-1) ?? 0) : unwell.length;
  };
  return run.lanes.map((lane, id) => ({ ...lane, id, rank: rank(lane) })).sort((a, b) => b.rank - a.rank);
}

/** @param {Run} run */
export function timeline(run) {
  const lanes = ranked(run);
  const end = Math.max(run.to, run.from + 100);
  let [from, to, chosen] = [run.from, end, 0];
  /** @type {Entry[]} */
  let entries = [];
  /** @type {Record<string, number>} */
  const pages = {};

  /** @param {number} time */
  const percent = (time) => (100 * (Math.min(Math.max(time, from), to) - from)) / (to - from);
  /** @type {(start: number, stop: number) => string} */
  const place = (start, stop) => `left: ${percent(start)}%; width: ${percent(stop) - percent(start)}%`;

  /** @param {Lane} lane */
  function spans({ states }) {
    return states.flatMap(([start, look], at) => {
      const stop = states[at + 1]?.[0] ?? end;
      return look && stop >= from && start <= to ? [{ start, stop, tone: look[0], label: look[1] }] : [];
    });
  }

  /** @param {Lane & {id: number}} lane */
  function row(lane) {
    /** @param {number} time */
    const piece = (time) => Math.round((percent(time) / 100) * PIECES);
    const apart = new Map(spans(lane).map((it) => [`${piece(it.start)} ${piece(it.stop)} ${it.tone}`, it]));
    const bars = [...apart.values()].map(({ start, stop, tone, label }) => {
      const title = `${label} ${offset(run, start)} to ${offset(run, stop)}`;
      return h("span", { class: `bar ${tone}`, style: place(start, stop), title }, label);
    });
    const times = new Map(lane.marks.filter((it) => it >= from && it <= to).map((it) => [piece(it), it]));
    const marks = [...times.values()].map((it) => h("span", { class: "mark", style: place(it, it) }));
    const name = lane.name.replace(/^(Pod|Node) /, "");
    const attributes = { type: "button", class: "link", "data-lane": lane.id, title: name };
    const button = h("button", { ...attributes, "aria-pressed": String(lane.id === chosen) }, name);
    return h(
      "div",
      { class: "lane", "data-key": lane.id },
      button,
      h("div", { class: "track" }, bars, marks),
    );
  }

  /** @type {(key: string, count: number) => HTMLElement | false} */
  const more = (key, count) =>
    count > 0 && h("button", { type: "button", class: "link", "data-more": key }, `${number(count)} more…`);

  /** @param {[string, string]} group */
  function section([key, title]) {
    const wanted = search.value.trim().toLowerCase();
    const isKept = key === "faults" || wanted === "";
    const own = lanes.filter((it) => it.group === key && (isKept || it.name.toLowerCase().includes(wanted)));
    // Most other objects are those that every cluster has, and never change.
    const isDull = (/** @type {Lane} */ it) => key === "objects" && it.marks.length === 0;
    const there = own.filter((it) => (isKept ? spans(it).length > 0 && !isDull(it) : true));
    const shown = there.slice(0, PAGE.lanes * (pages[key] ?? 1));
    const parts = [h("h3", {}, title), shown.map(row), more(key, there.length - shown.length)];
    return there.length > 0 && h("div", { "data-key": key, class: "group" }, parts);
  }

  function draw() {
    const ticks = [0, 1, 2, 3, 4].map((at) => h("time", {}, offset(run, from + ((to - from) * at) / 4)));
    const during = run.faults.filter((it) => it.from !== null && it.from <= to && (it.to ?? end) >= from);
    const bands = during
      .slice(0, 50)
      .map((it) => h("span", { class: "band", style: place(it.from ?? 0, it.to ?? end) }));
    const times = run.findings.map((it) => it.time).filter((it) => it >= from && it <= to);
    const lines = times.map((it) => h("span", { class: "found", style: place(it, it) }));
    const sections = Object.entries(GROUPS).map(section);
    render(board, h("div", { class: "axis" }, ticks), h("div", { class: "overlay" }, bands, lines), sections);

    const inView = entries.filter(([, time]) => (time >= from || from === run.from) && time <= to);
    const shown = inView.slice(0, PAGE.log * (pages.log ?? 1)).map((entry) => logItem(run, entry));
    render(
      log,
      card(
        "Log",
        [
          run.lanes[chosen]?.name,
          " ",
          chosen !== 0 && h("button", { type: "button", class: "link", "data-lane": 0 }, "Back to the run"),
        ],
        shown.length > 0
          ? h("ol", { class: "log scroll" }, shown, more("log", inView.length - shown.length))
          : empty("Nothing in this span of time."),
      ),
    );
  }

  /** @type {(start: number, stop: number) => void} */
  function zoom(start, stop) {
    const length = Math.min(Math.max(stop - start, 100), end - run.from);
    from = Math.min(Math.max(start, run.from), end - length);
    to = from + length;
    draw();
  }

  /** @param {number} lane */
  async function choose(lane) {
    [chosen, pages.log] = [lane, 1];
    const read = await readLog(run, lane);
    if (chosen === lane) entries = read;
    draw();
    if (lane !== 0) log.scrollIntoView({ block: "nearest" });
  }

  /** @param {MouseEvent} event */
  function click(event) {
    const { lane, more } = within(event, "button")?.dataset ?? {};
    if (lane !== undefined) void choose(Number(lane));
    if (more === undefined) return;
    pages[more] = (pages[more] ?? 1) * 3;
    draw();
  }

  /** @param {PointerEvent} down */
  function drag(down) {
    const box = within(down, ".track, .axis")?.getBoundingClientRect();
    if (!box) return;
    /** @param {PointerEvent} event */
    const time = (event) => from + ((to - from) * (event.clientX - box.left)) / box.width;
    /** @type {(event: PointerEvent) => [number, number]} */
    const range = (event) => [Math.min(time(down), time(event)), Math.max(time(down), time(event))];
    const [chosenSpan, listening] = [h("span", { class: "chosen" }), new AbortController()];
    board.querySelector(".overlay")?.append(chosenSpan);
    addEventListener(
      "pointermove",
      (event) => (chosenSpan.style.cssText = place(...range(event))),
      listening,
    );
    /** @param {PointerEvent} up */
    const drop = (up) => {
      listening.abort();
      chosenSpan.remove();
      if (Math.abs(up.clientX - down.clientX) > 4) zoom(...range(up));
    };
    addEventListener("pointerup", drop, listening);
  }

  /** @type {[string, number, number][]} */
  const moves = [
    ["Earlier", -0.5, -0.5],
    ["Later", 0.5, 0.5],
    ["Zoom in", 0.25, -0.25],
    ["Zoom out", -0.5, 0.5],
    ["All", -1e9, 1e9],
  ];
  const buttons = moves.map(([label, start, stop]) => {
    const button = h("button", { type: "button" }, label);
    button.addEventListener("click", () => zoom(from + (to - from) * start, to + (to - from) * stop));
    return button;
  });
  const search = h("input", {
    type: "search",
    placeholder: "Find an object",
    "aria-label": "Find an object",
  });
  const [board, log] = [h("div", { class: "board" }), h("div", {})];
  search.addEventListener("input", draw);
  board.addEventListener("pointerdown", drag);
  for (const part of [board, log]) part.addEventListener("click", click);
  draw();
  void choose(0);

  const note =
    "Drag to zoom, and choose a name for its log. Faults are shaded, and a line marks each finding.";
  return {
    lanes: card("Timeline", note, h("div", { class: "controls" }, search, buttons), board),
    log,
    /** @param {string} name */
    show: (name) =>
      void choose(
        Math.max(
          0,
          run.lanes.findIndex((it) => it.name === name),
        ),
      ),
  };
}
