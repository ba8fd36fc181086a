// All faults as bars on one axis of time.

/** @import { FaultSummary, View } from "./types.js" */
import { h, render } from "./dom.js";
import { card, empty, heading } from "./layout.js";
import { fleet } from "./live.js";
import { faultLink, healButton, injectButton, targets } from "./parts.js";
import { faultBadge, faultsUnderWay, isUnderWay } from "./states.js";
import { clock, counted, duration } from "./text.js";

/** How many of the faults that are over are shown. */
const RECOVERED = 50;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

/**
 * The stretches of a fault's life. It is active from its first node's turn until its last node's end.
 * @param {FaultSummary} fault
 * @param {number} now
 */
function stretches(fault, now) {
  const end = fault.recoveredAt ? Date.parse(fault.recoveredAt) : now;
  const starts = Object.entries({
    pending: fault.createdAt,
    active: fault.firstActiveAt,
    recovering: fault.endedAt,
  }).flatMap(([state, time]) => (time ? [{ state, from: Date.parse(time) }] : []));
  return starts.map(({ state, from }, index) => ({
    state,
    from,
    to: Math.max(from, starts[index + 1]?.from ?? end),
  }));
}

/** @param {FaultSummary[]} faults */
export function timeline(faults) {
  const now = Date.now();
  const lives = faults.map((fault) => ({ fault, parts: stretches(fault, now) }));
  const all = lives.flatMap(({ parts }) => parts);
  const start = Math.min(...all.map((part) => part.from));
  const span = Math.max(...all.map((part) => part.to - start), 4000);
  const rows = lives.map(({ fault, parts }) => {
    const bars = parts.map(({ state, from, to }) =>
      h("i", {
        class: `bar ${state}`,
        style: `--from: ${(from - start) / span}; --share: ${(to - from) / span}`,
      }),
    );
    const lasted = parts.filter(({ state, from, to }) => state !== "pending" || to - from >= 1000);
    const words = lasted.map(({ state, from, to }) => `${state} ${duration(to - from)}`).join(" · ");
    return h(
      "li",
      { "data-key": fault.id },
      h("div", {}, faultLink(fault), faultBadge(fault), h("small", {}, targets(fault))),
      h(
        "div",
        {},
        h("div", { class: "track", "aria-hidden": "true" }, bars),
        h("small", {}, clock(fault.createdAt), words && ` · ${words}`),
        fault.error && h("small", { class: "error" }, fault.error),
      ),
      h("div", {}, healButton(fault)),
    );
  });
  const key = ["pending", "active", "recovering"].map((state) =>
    h("span", {}, h("i", { class: `bar ${state}` }), state),
  );
  const ticks = TICKS.map((share) => h("span", {}, clock(start + share * span)));
  const axis = [h("div", { class: "key" }, key), h("div", { class: "axis" }, ticks)];
  return h("ol", { class: "timeline" }, h("li", { "aria-hidden": "true" }, axis), rows);
}

/** @returns {View} */
export function timelineView() {
  const element = h("div", { class: "stack" });
  function draw() {
    const all = Object.values(fleet.faults).reverse();
    const shown = all.filter((fault, index) => index < RECOVERED || isUnderWay(fault));
    const count = counted(all.length, "fault");
    render(
      element,
      heading(
        "Faults",
        faultsUnderWay().length > 0 && h("button", { type: "button", "data-heal": "" }, "Heal all…"),
        injectButton("Inject a fault…", {}, "primary"),
      ),
      card(
        "Timeline",
        shown.length < all.length ? `${shown.length} of ${count}` : count,
        all.length > 0 ? timeline(shown) : empty("Nothing has been broken yet."),
      ),
    );
  }
  return { title: "Faults", element, update: draw };
}
