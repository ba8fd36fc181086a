// One fault: how far it has come on each target, and what followed it.

/** @import { Entry, FaultDetail, FaultSummary, JournalPage, View } from "./types.js" */
import { get } from "./api.js";
import { h, render } from "./dom.js";
import { badge, card, empty, facts, heading, table } from "./layout.js";
import { fleet } from "./live.js";
import { journal, nodeLink } from "./parts.js";
import { FAULT_STATES, faultBadge } from "./states.js";
import { clock, number } from "./text.js";
import { timeline } from "./timeline-view.js";

const LISTED_TARGETS = 100;
const LISTED_ENTRIES = 500;

/** Pods are still starting when their node has recovered. */
const AFTERMATH_MS = 60_000;

/** Collects the journal's entries about a fault's nodes, from its start until a while after its end. */
class Aftermath {
  /** @type {Entry[]} */
  entries = [];
  /** @type {number | undefined} */
  #after;
  #isOver = false;

  /**
   * @param {FaultSummary} fault
   * @param {Set<string | undefined>} nodes
   */
  async load(fault, nodes) {
    if (this.#after === undefined) {
      /** @type {JournalPage} */
      const { items } = await get(`v1/journal?fault=${fault.id}&limit=1`);
      if (!items[0]) return;
      this.#after = items[0].seq - 1;
    }
    if (this.#isOver) return;
    /** @type {JournalPage} */
    const page = await get(`v1/journal?after=${this.#after}&limit=5000`);
    const end = fault.recoveredAt ? Date.parse(fault.recoveredAt) + AFTERMATH_MS : Infinity;
    const inTime = page.items.filter((entry) => Date.parse(entry.time) <= end);
    const own = inTime.filter((entry) => entry.fault === fault.id || nodes.has(entry.node));
    this.entries = [...this.entries, ...own].slice(0, LISTED_ENTRIES);
    this.#after = page.next;
    this.#isOver = inTime.length < page.items.length || this.entries.length === LISTED_ENTRIES;
  }
}

/**
 * @param {FaultSummary} fault
 * @param {FaultDetail} detail
 */
function targetsCard(fault, { progress }) {
  const rows = progress
    .slice(0, LISTED_TARGETS)
    .map((each) => [
      nodeLink(each.target),
      [badge(FAULT_STATES[each.state]), each.error && h("span", { class: "error" }, each.error)],
      ...[each.activeAt, each.endedAt, each.recoveredAt].map(clock),
    ]);
  const notes = Object.entries(fault.counts).map(([state, count]) => `${number(count)} ${state}`);
  if (rows.length < progress.length) notes.push(`the first ${rows.length} are shown`);
  const list = table(["Target", "State", "Active", "Ended", "Recovered"], rows, "No targets.");
  return card("Targets", notes.join(", "), h("div", { class: "scroll" }, list));
}

/** @param {Entry[]} entries */
function aftermathCard(entries) {
  const notes = [
    entries.length === LISTED_ENTRIES ? `the first ${LISTED_ENTRIES} entries` : "on its nodes",
    fleet.shard && `, as far as shard ${fleet.shard} plays them`,
  ];
  const list = journal(entries, ({ node, fault }) => node && fault === undefined && [nodeLink(node), " "]);
  return card("What followed", notes, list);
}

/**
 * @param {string} id
 * @returns {View}
 */
export function faultView(id) {
  const element = h("div", { class: "stack" });
  let aftermath = new Aftermath();
  let { entries } = aftermath;
  /** @type {FaultDetail | undefined} */
  let detail;
  /** The summary that `detail` belongs to. */
  let loaded = "";

  function draw() {
    const fault = fleet.faults[id];
    if (!fault) return render(element, heading(`Fault ${id}`), empty("The fleet knows no such fault."));
    const asked = Object.entries({ seed: detail?.seed, ...fault.request }).filter(
      ([name, value]) => name !== "kind" && name !== "nodes" && value !== undefined,
    );
    render(
      element,
      heading([`Fault ${id}: ${fault.kind}`, faultBadge(fault)]),
      facts(asked.map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)])),
      card("Timeline", "", timeline([fault])),
      detail && [targetsCard(fault, detail), aftermathCard(entries)],
    );
  }

  /** @param {boolean} anew */
  async function load(anew) {
    if (anew) aftermath = new Aftermath();
    const fault = fleet.faults[id];
    if (!fault) return;
    const summary = JSON.stringify(fault);
    if (summary !== loaded) detail = await get(`v1/faults/${fault.id}`);
    loaded = summary;
    await aftermath.load(fault, new Set(detail?.nodes));
    entries = aftermath.entries;
  }

  return { title: `Fault ${id}`, element, update: draw, load };
}
