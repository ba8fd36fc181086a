// The whole fleet: totals, search and the grid.

/** @import { Child, NodeSummary, View } from "./types.js" */
import { choose, chosen } from "./address.js";
import { h, render, within } from "./dom.js";
import { Grid } from "./grid.js";
import { card, heading } from "./layout.js";
import { fleet } from "./live.js";
import { faultList, injectButton, nodeLink, nodePath, searchBox } from "./parts.js";
import { PodSearch, podTable } from "./pods-view.js";
import { CLUSTER_STATES, faultsUnderWay, MARKS, NODE_STATES, stateOf } from "./states.js";
import { counted, number } from "./text.js";

const LISTED_FAULTS = 5;
const LISTED_PODS = 5;

/** @typedef {{label: string, test: (node: NodeSummary) => boolean, sign?: string, tone?: string}} Filter */

/** @type {Record<string, Record<string, Filter>>} A node must pass one of those that are on in each group. */
const FILTERS = {
  state: Object.fromEntries(
    Object.entries(NODE_STATES).map(([state, look]) => [
      state,
      { ...look, test: (/** @type {NodeSummary} */ node) => stateOf(node) === state },
    ]),
  ),
  cluster: CLUSTER_STATES,
  mark: MARKS,
};

/** @param {string} group */
function filtersOn(group) {
  const names = chosen().get(group)?.split(",") ?? [];
  return names.filter((name) => Object.hasOwn(FILTERS[group] ?? {}, name));
}

/** @param {NodeSummary[]} nodes */
function filtered(nodes) {
  const groups = Object.entries(FILTERS).map(([group, all]) =>
    filtersOn(group).flatMap((name) => all[name] ?? []),
  );
  return nodes.filter((node) => groups.every((on) => on.length === 0 || on.some(({ test }) => test(node))));
}

/**
 * @param {NodeSummary} node
 * @param {string[]} words
 */
function matches(node, words) {
  if (words.length === 0) return true;
  const labels = Object.entries(node.labels);
  return words.every((word) =>
    word.includes("=")
      ? labels.some(([key, value]) => `/${key}=${value}`.toLowerCase().endsWith(`/${word}`))
      : node.name.includes(word) || labels.some(([, value]) => value.toLowerCase() === word),
  );
}

/**
 * @param {string} label
 * @param {number} value
 * @param {number} [whole]
 * @param {Child} [note]
 */
function total(label, value, whole, note) {
  const figure = h(
    "dd",
    {},
    number(value),
    whole !== undefined && h("small", {}, ` of ${number(whole)}`),
    note,
  );
  const share = whole ? `--share: ${Math.min(1, value / whole)}` : undefined;
  return h("div", { class: share ? "card meter" : "card", style: share }, h("dt", {}, label), figure);
}

/** @param {NodeSummary[]} nodes */
function totals(nodes) {
  /** @type {(count: (node: NodeSummary) => number | undefined) => number} */
  const sum = (count) => nodes.reduce((sum, node) => sum + (count(node) ?? 0), 0);
  const ready = sum((node) => Number(node.cluster.status === "Ready"));
  const own = sum((node) => Number(node.ready));
  const pods = sum((node) => node.cluster.pods);
  const used = sum((node) => node.deviceUse?.used);
  const free = sum((node) => node.deviceUse?.free);
  const unhealthy = sum((node) => node.deviceUse?.unhealthy);
  return [
    total(
      "Nodes Ready",
      ready,
      nodes.length,
      own !== ready && h("small", {}, `, ${number(own)} in their own view`),
    ),
    total("Pods on nodes", pods),
    total(
      "Devices in use, by the nodes",
      used,
      used + free,
      unhealthy > 0 && h("small", {}, `; ${number(unhealthy)} unhealthy`),
    ),
    total("Faults under way", faultsUnderWay().length),
  ];
}

/** @param {{sign?: string, tone?: string}} look */
function swatch({ sign, tone }, share = 0) {
  return h("span", {
    class: `cell ${tone}`,
    style: `--share: ${share}`,
    "data-sign": sign,
    "aria-hidden": "true",
  });
}

/**
 * @param {string} group
 * @param {NodeSummary[]} nodes
 */
function filterButtons(group, nodes) {
  return Object.entries(FILTERS[group] ?? {}).map(([name, filter]) => {
    const count = nodes.filter(filter.test).length;
    const attributes = {
      type: "button",
      class: count === 0 && "none",
      "data-group": group,
      "data-only": name,
      "aria-pressed": String(filtersOn(group).includes(name)),
    };
    return h("button", attributes, filter.sign && swatch(filter), filter.label, h("b", {}, number(count)));
  });
}

function gaugeLegend() {
  /** @type {(label: string, share: number, sign?: string) => HTMLElement} */
  const entry = (label, share, sign = "") =>
    h("span", {}, swatch({ sign, tone: sign === "!" ? "gauge warn" : "gauge use" }, share), label);
  const shares = [entry("All free", 0), entry("Half in use", 0.5), entry("All in use", 1)];
  return [shares, entry("Some unhealthy", 0, "!"), entry("No devices", 0, "–")];
}

/**
 * @param {string} title
 * @param {Child[]} entries
 */
function legend(title, ...entries) {
  return h("div", { class: "legend" }, h("span", { class: "quiet" }, title), entries);
}

/** @returns {View} */
export function fleetView() {
  const [grid, pods] = [new Grid(), new PodSearch()];
  const figures = h("dl", { class: "totals" });
  const faults = h("div", { class: "stack" });
  const modes = h("div", { class: "switch", role: "group", "aria-label": "Colour by" });
  const legends = h("div", { class: "stack" });
  const hits = h("div", { class: "stack hits" });
  const search = searchBox("Search nodes and pods by name or label, as zone=a", "Search nodes and pods");
  const text = () => search.value.trim().toLowerCase();
  const podsPath = () => `#/pods?${new URLSearchParams({ q: text() })}`;
  /** @type {NodeSummary[]} */
  let shown = [];

  function drawHits() {
    const { items = [], total = 0 } = (text() && pods.page) || {};
    const all = h("a", { href: podsPath() }, counted(total, "pod"));
    render(
      hits,
      fleet.nodes[text()] && h("p", {}, "Enter opens ", nodeLink(text())),
      total > 0 && card("Pods", all, podTable(items, "Node")),
    );
  }

  /** @param {string[]} changed */
  function update(changed) {
    const words = text().split(" ").filter(Boolean);
    const found = Object.values(fleet.nodes).filter((node) => matches(node, words));
    const [underWay, byDevices] = [faultsUnderWay(), chosen().has("use")];
    const all = h("a", { href: "#/faults" }, underWay.length > LISTED_FAULTS ? "See all" : "Timeline");
    /** @type {(label: string, mode: string, isOn: boolean) => HTMLElement} */
    const mode = (label, mode, isOn) =>
      h("button", { type: "button", "data-mode": mode, "aria-pressed": String(isOn) }, label);
    render(figures, totals(found));
    render(modes, mode("State", "state", !byDevices), mode("Device use", "use", byDevices));
    render(
      legends,
      legend("In the cluster", filterButtons("cluster", found), filterButtons("mark", found)),
      legend("Own view", filterButtons("state", found)),
      byDevices && legend("Devices", gaugeLegend()),
    );
    render(
      faults,
      underWay.length > 0 && card("Under way", all, faultList(underWay.slice(0, LISTED_FAULTS))),
    );
    shown = filtered(found);
    grid.show(shown, new Set(changed), byDevices);
    drawHits();
  }

  async function load() {
    if (text()) await pods.load({ search: text(), limit: `${LISTED_PODS}` });
  }

  const controls = h("div", { class: "stack" }, h("div", { class: "toolbar" }, search, modes), legends);
  search.addEventListener("input", () => {
    // A failure is reported by the load that comes by itself.
    load().then(drawHits, drawHits);
    update([]);
  });
  search.addEventListener("keydown", ({ key }) => {
    if (key !== "Enter" || !text()) return;
    const node = fleet.nodes[text()] ?? (shown.length === 1 ? shown[0] : undefined);
    if (node || shown.length === 0) location.hash = node ? nodePath(node.name) : podsPath();
  });
  controls.addEventListener("click", (event) => {
    const { mode, group, only = "" } = within(event, "button")?.dataset ?? {};
    if (mode) choose("use", mode === "use" ? "true" : "");
    if (group) {
      const on = new Set(filtersOn(group));
      if (!on.delete(only)) on.add(only);
      choose(group, [...on].join(","));
    }
    update([]);
  });
  const top = heading("Fleet", injectButton("Inject a fault…", {}, "primary"));
  // Faults come last, so that the grid does not move under the pointer when one begins.
  const element = h("div", { class: "stack" }, top, figures, controls, hits, grid.element, faults);
  return { title: "Fleet", element, update, load };
}
