// The whole fleet: totals, search and the grid.

/** @import { Child, NodeSummary, View } from "./types.js" */
import { h, render, within } from "./dom.js";
import { Grid } from "./grid.js";
import { card, heading } from "./layout.js";
import { fleet } from "./live.js";
import { faultList, injectButton } from "./parts.js";
import { faultsUnderWay, NODE_STATES, stateOf } from "./states.js";
import { number } from "./text.js";

const LISTED_FAULTS = 5;

/** These outlast a visit to another view. */
const choices = { search: "", state: "", byDevices: false };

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
  const ready = sum((node) => Number(node.ready));
  const pods = sum((node) => node.podCount);
  const used = sum((node) => node.deviceUse?.used);
  const devices = sum((node) => node.deviceUse?.total);
  const unhealthy = sum((node) => node.deviceUse?.unhealthy);
  return [
    total("Nodes ready", ready, nodes.length),
    total("Pods", pods),
    total(
      "Devices in use",
      used,
      devices,
      unhealthy > 0 && h("small", {}, `, ${number(unhealthy)} unhealthy`),
    ),
    total("Faults under way", faultsUnderWay().length),
  ];
}

/** @param {{sign: string, tone: string}} look */
function swatch({ sign, tone }, share = 0) {
  return h("span", {
    class: `cell ${tone}`,
    style: `--share: ${share}`,
    "data-sign": sign,
    "aria-hidden": "true",
  });
}

/**
 * The legend, whose entries also narrow the grid to one state.
 * @param {NodeSummary[]} nodes
 */
function stateButtons(nodes) {
  const byState = Object.groupBy(nodes, (node) => /** @type {string} */ (stateOf(node)));
  return Object.entries(NODE_STATES).map(([state, { label, sign, tone }]) => {
    const count = byState[state]?.length ?? 0;
    const attributes = {
      type: "button",
      class: count === 0 && "none",
      "data-only": state,
      "aria-pressed": String(choices.state === state),
    };
    return h("button", attributes, swatch({ sign, tone }), label, h("b", {}, number(count)));
  });
}

/** @param {NodeSummary[]} nodes */
function gaugeLegend(nodes) {
  /** @type {(label: string, share: number, sign?: string) => HTMLElement} */
  const entry = (label, share, sign = "") =>
    h("span", {}, swatch({ sign, tone: sign === "!" ? "gauge warn" : "gauge use" }, share), label);
  const shares = [entry("All free", 0), entry("Half in use", 0.5), entry("All in use", 1)];
  const down = [...new Set(nodes.filter((node) => !node.ready).map(stateOf))].sort();
  const states = down.map((state) => h("span", {}, swatch(NODE_STATES[state]), NODE_STATES[state].label));
  return [shares, entry("Some unhealthy", 0, "!"), entry("No devices", 0, "–"), states];
}

/** @returns {View} */
export function fleetView() {
  const grid = new Grid();
  const figures = h("dl", { class: "totals" });
  const faults = h("div", { class: "stack" });
  const modes = h("div", { class: "switch", role: "group", "aria-label": "Colour by" });
  const legend = h("div", { class: "legend" });
  const search = h("input", {
    id: "search",
    type: "search",
    placeholder: "Search by name or label, as zone=a",
    "aria-label": "Search nodes",
    "aria-keyshortcuts": "/",
    value: choices.search,
  });

  /** @param {string[]} changed */
  function update(changed) {
    const words = choices.search.toLowerCase().split(" ").filter(Boolean);
    const found = Object.values(fleet.nodes).filter((node) => matches(node, words));
    const underWay = faultsUnderWay();
    const all = h("a", { href: "#/faults" }, underWay.length > LISTED_FAULTS ? "See all" : "Timeline");
    /** @type {(label: string, mode: string, isOn: boolean) => HTMLElement} */
    const mode = (label, mode, isOn) =>
      h("button", { type: "button", "data-mode": mode, "aria-pressed": String(isOn) }, label);
    render(figures, totals(found));
    render(modes, mode("State", "state", !choices.byDevices), mode("Device use", "use", choices.byDevices));
    render(legend, choices.byDevices ? gaugeLegend(found) : stateButtons(found));
    render(
      faults,
      underWay.length > 0 && card("Under way", all, faultList(underWay.slice(0, LISTED_FAULTS))),
    );
    const shown = found.filter((node) => !choices.state || stateOf(node) === choices.state);
    grid.show(shown, new Set(changed), choices.byDevices);
  }

  const controls = h("div", { class: "stack" }, h("div", { class: "toolbar" }, search, modes), legend);
  search.addEventListener("input", () => {
    choices.search = search.value;
    update([]);
  });
  controls.addEventListener("click", (event) => {
    const { mode, only = "" } = within(event, "button")?.dataset ?? {};
    if (!mode && !only) return;
    choices.byDevices = mode === "use";
    choices.state = only === choices.state ? "" : only;
    update([]);
  });
  const top = heading("Fleet", injectButton("Inject a fault…", {}, "primary"));
  // Faults come last, so that the grid does not move under the pointer when one begins.
  const element = h("div", { class: "stack" }, top, figures, controls, grid.element, faults);
  return { title: "Fleet", element, update };
}
