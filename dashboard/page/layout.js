// The parts of a page that know nothing of a fleet. Reports use them too.

/** @import { Child } from "./types.js" */
import { h } from "./dom.js";

/**
 * @param {Child} title
 * @param {Child[]} actions
 */
export function heading(title, ...actions) {
  return h("div", { class: "heading" }, h("h1", {}, title), h("div", { class: "actions" }, actions));
}

/**
 * @param {string} title
 * @param {Child} note
 * @param {Child[]} content
 */
export function card(title, note, ...content) {
  const head = h("div", { class: "card-head" }, h("h2", {}, title), h("span", { class: "quiet" }, note));
  return h("section", { class: "card", "data-key": title, "aria-label": title }, head, content);
}

/** @param {Child} text */
export function empty(text) {
  return h("p", { class: "empty" }, text);
}

/** @param {Child} text */
export function warning(text) {
  return h("p", { class: "warning bad" }, h("b", { "aria-hidden": "true" }, "!"), h("span", {}, text));
}

/**
 * On a narrow screen, each cell shows its own heading.
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {string} ifNone
 */
export function table(headings, rows, ifNone) {
  if (rows.length === 0) return empty(ifNone);
  const head = headings.map((text) => h("th", { scope: "col" }, text));
  /** @type {(content: Child, column: number) => HTMLElement} */
  const cell = (content, column) => h("td", { "data-label": headings[column] }, h("span", {}, content));
  const body = rows.map((row) => h("tr", {}, row.map(cell)));
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

/** @param {[string, Child][]} pairs */
export function facts(pairs) {
  const items = pairs.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h("dl", { class: "facts" }, items);
}

/** @param {{label: string, sign: string, tone: string}} state */
export function badge({ label, sign, tone }) {
  return h("span", { class: `badge ${tone}` }, h("span", { "aria-hidden": "true" }, sign), label);
}
