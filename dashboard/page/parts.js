// What several views are made of.

/** @import { Child, Entry, FaultSummary } from "./types.js" */
import { choose, chosen } from "./address.js";
import { h } from "./dom.js";
import { empty } from "./layout.js";
import { fleet } from "./live.js";
import { faultBadge } from "./states.js";
import { clock, number } from "./text.js";

/** @param {string} name */
export function nodePath(name) {
  return `#/nodes/${encodeURIComponent(name)}`;
}

/**
 * A link, if the name is a node's.
 * @param {string} name
 */
export function nodeLink(name) {
  return fleet.nodes[name] ? h("a", { href: nodePath(name) }, name) : name;
}

/** @param {FaultSummary} fault */
export function faultLink(fault) {
  return h("a", { class: "fault-name", href: `#/faults/${fault.id}` }, `#${fault.id} ${fault.kind}`);
}

/** @param {FaultSummary} fault */
export function targets(fault) {
  const named = fault.firstTargets;
  const more = Object.values(fault.counts).reduce((sum, count) => sum + count, 0) - named.length;
  const links = named.map((name, index) => [index > 0 && ", ", nodeLink(name)]);
  return h("span", { class: "targets" }, links, more > 0 && ` and ${number(more)} more`);
}

/**
 * Opens the form for a new fault, with these fields filled in.
 * @param {string} label
 * @param {Record<string, string>} fields
 * @param {string} [look]
 */
export function injectButton(label, fields, look) {
  return h("button", { type: "button", class: look, "data-inject": JSON.stringify(fields) }, label);
}

/**
 * Opens the form that ends a fault, if there is something left to end.
 * @param {FaultSummary} fault
 */
export function healButton({ id, state }) {
  const attributes = { type: "button", "data-heal": id, "aria-label": `Heal fault ${id}` };
  return (state === "pending" || state === "active") && h("button", attributes, "Heal…");
}

/**
 * Its text is part of the address.
 * @param {string} placeholder
 * @param {string} label
 */
export function searchBox(placeholder, label) {
  const keys = { "aria-label": label, "aria-keyshortcuts": "/" };
  const box = h("input", {
    id: "search",
    type: "search",
    placeholder,
    value: chosen().get("q") ?? "",
    ...keys,
  });
  box.addEventListener("input", () => choose("q", box.value));
  return box;
}

/**
 * @param {string} label
 * @param {() => void} act
 */
export function moreButton(label, act) {
  const button = h("button", { type: "button", class: "more", hidden: true }, label);
  button.addEventListener("click", act);
  return button;
}

/** @param {FaultSummary[]} faults */
export function faultList(faults) {
  const items = faults.map((fault) => {
    const parts = [faultLink(fault), faultBadge(fault), targets(fault), healButton(fault)];
    return h("li", { "data-key": fault.id }, parts);
  });
  return h("ul", { class: "fault-list" }, items);
}

/**
 * @param {Entry[]} entries
 * @param {(entry: Entry) => Child} subject
 */
export function journal(entries, subject) {
  if (entries.length === 0) return empty("The journal holds nothing of this.");
  const items = entries.map((entry) =>
    h(
      "li",
      { "data-key": entry.seq, class: entry.fault !== undefined && "step" },
      h("time", { datetime: entry.time }, clock(entry.time)),
      h("code", {}, entry.kind),
      h("span", {}, subject(entry), entry.pod && h("b", {}, `${entry.pod} `), entry.message),
    ),
  );
  return h("ol", { class: "journal" }, items);
}
