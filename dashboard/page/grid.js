// The nodes as cells, by pool and zone. A change to a node redraws its cell alone.

/** @import { NodeSummary } from "./types.js" */
import { edit, h, render, within } from "./dom.js";
import { card, empty } from "./layout.js";
import { nodePath } from "./parts.js";
import { clusterStatus, NODE_STATES, stateOf } from "./states.js";
import { byName, counted } from "./text.js";

/** Up to so many nodes, cells are large enough for a name. Up to the next, for a finger. */
const NAMED = 60;
const ROOMY = 600;

/** @param {NodeSummary} node */
export function zoneOf(node) {
  return node.labels["topology.kubernetes.io/zone"] ?? "";
}

/** @param {NodeSummary} node */
function describe(node) {
  const { total = 0, used = 0, free = 0, unhealthy = 0 } = node.deviceUse ?? {};
  return [
    `${node.name}: ${NODE_STATES[stateOf(node)].label}`,
    `${clusterStatus(node)} in the cluster`,
    node.upcoming.length > 0 && "a fault is to come",
    counted(node.cluster.pods, "pod"),
    total > 0 && `${used} of ${counted(used + free, "device")} in use`,
    unhealthy > 0 && `${unhealthy} unhealthy`,
  ]
    .filter(Boolean)
    .join(", ");
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} key
 */
function groups(items, key) {
  return [...Map.groupBy(items, key)].sort(([a], [b]) => byName(a, b));
}

export class Grid {
  #pools = h("div", { class: "pools" });
  #tip = h("div", { class: "tip", hidden: true, "aria-hidden": "true" });
  element = h("div", {}, this.#pools, this.#tip);
  /** @type {Map<string, HTMLElement>} In the order shown. */
  #cells = new Map();
  /** Which nodes are shown where, and how. */
  #layout = "";
  #byDevices = false;
  #hasNames = false;
  /** The node whose cell the Tab key reaches. The arrow keys lead to the others. */
  #current = "";
  /** @type {HTMLElement | undefined} */
  #pointedAt;

  constructor() {
    this.#pools.addEventListener("keydown", (event) => this.#move(event));
    for (const type of ["focusin", "pointerover"]) {
      this.#pools.addEventListener(type, (event) => this.#point(within(event, ".cell")));
    }
    for (const type of ["focusout", "pointerleave"]) {
      this.#pools.addEventListener(type, () => this.#point(undefined));
    }
  }

  /**
   * @param {NodeSummary[]} nodes All that are to be shown.
   * @param {Set<string>} changed
   * @param {boolean} byDevices
   */
  show(nodes, changed, byDevices) {
    const layout = `${byDevices} ${nodes.map((node) => `${node.name} ${node.pool} ${zoneOf(node)}`)}`;
    if (layout !== this.#layout) {
      this.#layout = layout;
      this.#byDevices = byDevices;
      this.#arrange(nodes.toSorted((a, b) => byName(a.name, b.name)));
    } else {
      for (const node of nodes) {
        const cell = changed.has(node.name) && this.#cells.get(node.name);
        if (cell) edit(cell, this.#cell(node));
      }
    }
    this.#point(this.#pointedAt?.isConnected ? this.#pointedAt : undefined);
  }

  /** @param {NodeSummary[]} nodes */
  #arrange(nodes) {
    this.#hasNames = nodes.length <= NAMED;
    this.#pools.dataset.size = this.#hasNames ? "named" : nodes.length <= ROOMY ? "roomy" : "dense";
    const pools = groups(nodes, (node) => node.pool).map(([pool, members]) => {
      const zones = groups(members, zoneOf).map(([zone, inZone], _, all) => {
        const cells = inZone.map((node) => this.#cell(node));
        const title = (zone || all.length > 1) && h("h3", {}, zone || "No zone");
        return h("div", { "data-key": zone }, title, h("div", { class: "cells" }, cells));
      });
      return card(pool, counted(members.length, "node"), h("div", { class: "zones" }, zones));
    });
    render(this.#pools, pools, nodes.length === 0 && empty("There is no node to show."));
    const cells = [...this.#pools.querySelectorAll("a")];
    this.#cells = new Map(cells.map((cell) => [cell.dataset.key ?? "", cell]));
    this.#makeCurrent(this.#cells.get(this.#current) ?? cells[0]);
  }

  /** @param {NodeSummary} node */
  #cell(node) {
    const state = stateOf(node);
    const { total = 0, used = 0, free = 0, unhealthy = 0 } = node.deviceUse ?? {};
    const isGauge = this.#byDevices && node.ready;
    const { sign, tone } = isGauge
      ? { sign: unhealthy > 0 ? "!" : total > 0 ? "" : "–", tone: unhealthy > 0 ? "gauge warn" : "gauge use" }
      : NODE_STATES[state];
    const attributes = {
      class: `cell ${tone}`,
      href: nodePath(node.name),
      tabindex: node.name === this.#current ? 0 : -1,
      style: isGauge && `--share: ${Math.min(1, used / Math.max(used + free, 1))}`,
      "aria-label": describe(node),
      "data-key": node.name,
      "data-state": state,
      "data-sign": sign,
      "data-cordoned": node.cluster.cordoned,
      "data-upcoming": node.upcoming.length > 0,
    };
    const usage = [counted(node.cluster.pods, "pod"), total > 0 && ` · ${used}/${used + free} devices`];
    const note = state === "ready" || isGauge ? usage : NODE_STATES[state].label;
    return h("a", attributes, this.#hasNames && [h("b", {}, node.name), h("small", {}, note)]);
  }

  /** @param {HTMLElement | undefined} cell */
  #makeCurrent(cell) {
    this.#cells.get(this.#current)?.setAttribute("tabindex", "-1");
    this.#current = cell?.dataset.key ?? "";
    cell?.setAttribute("tabindex", "0");
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const from = within(event, ".cell");
    if (!from || event.altKey || event.ctrlKey || event.metaKey) return;
    const cells = [...this.#cells.values()];
    const index = cells.indexOf(from);
    /** @type {(candidates: HTMLElement[]) => HTMLElement | undefined} */
    const inColumn = (candidates) =>
      candidates.find((cell) => cell.offsetLeft === from.offsetLeft) ??
      candidates.find((cell) => cell.offsetTop !== from.offsetTop);
    /** @type {Record<string, () => HTMLElement | undefined>} */
    const moves = {
      ArrowLeft: () => cells[index - 1],
      ArrowRight: () => cells[index + 1],
      ArrowUp: () => inColumn(cells.slice(0, index).reverse()),
      ArrowDown: () => inColumn(cells.slice(index + 1)),
      Home: () => cells[0],
      End: () => cells.at(-1),
    };
    const to = moves[event.key]?.();
    if (!to) return;
    event.preventDefault();
    this.#makeCurrent(to);
    to.focus();
  }

  /** @param {HTMLElement | undefined} cell */
  #point(cell) {
    this.#pointedAt = cell;
    this.#tip.hidden = !cell || this.#hasNames;
    if (!cell || this.#hasNames) return;
    render(this.#tip, cell.getAttribute("aria-label"));
    const room = document.documentElement.clientWidth - this.#tip.offsetWidth - 8;
    this.#tip.style.translate = `${Math.max(8, Math.min(cell.offsetLeft, room))}px ${cell.offsetTop + cell.offsetHeight + 6}px`;
  }
}
