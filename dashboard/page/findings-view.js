// What the invariants have found in the history.

/** @import { Findings, View } from "./types.js" */
import { get } from "./api.js";
import { h, render } from "./dom.js";
import { card, empty, heading, table, warning } from "./layout.js";
import { fleet } from "./live.js";
import { clock, counted } from "./text.js";

/** Judging takes memory for each object, so in a larger fleet only this view asks for it. */
const MOST_OBJECTS = 2000;

/** @type {Findings} */
export const findings = { items: [], total: 0, unjudged: [], isCurrent: false, problem: null };

async function load() {
  Object.assign(findings, await get("v1/findings"));
}

export async function loadFindingsIfCheap() {
  const objects = Object.values(fleet.nodes).reduce((sum, node) => sum + 1 + node.cluster.pods, 0);
  if (objects <= MOST_OBJECTS) await load();
}

/** @returns {View} */
export function findingsView() {
  const element = h("div", { class: "stack" });
  function draw() {
    const { items, total, unjudged, isCurrent, problem } = findings;
    const rows = items
      .toReversed()
      .map((it) => [clock(it.time), h("b", { title: it.says }, it.rule), it.objects.join(", "), it.message]);
    const none = isCurrent ? "Nothing has been found." : "The history is being read.";
    const list = table(["Since", "Rule", "Objects", "What is wrong"], rows, none);
    const whose = fleet.shard ? `, on shard ${fleet.shard}` : "";
    render(
      element,
      heading("Findings"),
      problem && warning(`The judging is incomplete: ${problem}.`),
      card("Of the invariants", `${counted(total, "finding")}${whose}, at most 50 of a rule`, list),
      unjudged.length > 0 && empty(`The history lacks what these rules need: ${unjudged.join(", ")}.`),
    );
  }
  return { title: "Findings", element, update: draw, load };
}
