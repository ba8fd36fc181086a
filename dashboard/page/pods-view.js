// The pods of the fleet's nodes, and those that wait for the scheduler.

/** @import { Child, PodPage, PodRow, View } from "./types.js" */
import { choose, chosen } from "./address.js";
import { get } from "./api.js";
import { h, render } from "./dom.js";
import { card, heading, table, warning } from "./layout.js";
import { moreButton, nodeLink, searchBox } from "./parts.js";
import { counted } from "./text.js";

const PAGE = 100;
const MOST = 5000;

/**
 * @param {PodRow[]} pods
 * @param {"IP" | "Node"} place
 */
export function podTable(pods, place) {
  /** @type {(pod: PodRow) => Child[]} */
  const row = (pod) => [
    `${pod.namespace}/${pod.name}`,
    ...[pod.ready, pod.status, pod.restarts, pod.age].map((text) => h("span", { class: "whole" }, text)),
    h("span", { class: "whole" }, (place === "IP" ? pod.ip : nodeLink(pod.node)) || "–"),
    pod.reason && h("span", { class: "why" }, h("b", {}, pod.reason), " ", pod.message),
  ];
  const headings = ["Pod", "Ready", "Status", "Restarts", "Age", place, "Why"];
  return h("div", { class: "pods" }, table(headings, pods.map(row), "No pods."));
}

/** Asks for the pods that match. An answer that a later one has overtaken is dropped. */
export class PodSearch {
  /** @type {PodPage | undefined} */
  page;
  #asked = 0;
  #answered = 0;

  /** @param {Record<string, string>} query */
  async load(query) {
    const own = ++this.#asked;
    /** @type {PodPage} */
    const page = await get(`v1/pods?${new URLSearchParams(query)}`);
    if (own > this.#answered) [this.page, this.#answered] = [page, own];
  }
}

/** @returns {View} */
export function podsView() {
  const [pods, list] = [new PodSearch(), h("div", { class: "stack" })];
  const search = searchBox("Search by name, status, reason, node or label", "Search pods");
  const troubled = h("input", { type: "checkbox", name: "troubled", checked: chosen().has("troubled") });
  let limit = PAGE;
  const load = () => pods.load({ search: search.value, troubled: `${troubled.checked}`, limit: `${limit}` });
  // A failure is reported by the load that comes by itself.
  const reload = () => load().then(draw, draw);
  const more = moreButton("Show more", () => {
    limit = Math.min(limit * 4, MOST);
    reload();
  });

  function draw() {
    if (!pods.page) return;
    const { items, total, next, problem } = pods.page;
    const count = `${next ? `${items.length} of ` : ""}${counted(total, "pod")}`;
    render(list, problem && warning(problem), card("As kubectl has them", count, podTable(items, "Node")));
    more.hidden = !next || limit === MOST;
  }

  const bar = h(
    "div",
    { class: "toolbar" },
    search,
    h("label", { class: "check" }, troubled, "Only with a reason"),
  );
  bar.addEventListener("input", () => {
    choose("troubled", troubled.checked ? "true" : "");
    reload();
  });
  const element = h("div", { class: "stack" }, heading("Pods"), bar, list, more);
  return { title: "Pods", element, update: draw, load };
}
