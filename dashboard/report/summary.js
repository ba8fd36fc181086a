// The parts of a run's report that do not change.

/** @import { Fault, Finding, Run } from "./types.js" */
import { h } from "../page/dom.js";
import { badge, card, empty, facts, heading, table, warning } from "../page/layout.js";
import { counted, duration, number } from "../page/text.js";
import { offset } from "./log.js";

/** @type {Record<string, {label: string, sign: string, tone: string}>} */
const OUTCOMES = {
  passed: { label: "Passed", sign: "✓", tone: "good" },
  failed: { label: "Failed", sign: "✕", tone: "bad" },
  skipped: { label: "Skipped", sign: "–", tone: "plain" },
};
const MOST_FAULTS = 200;

/** @param {Run} run */
export function verdict(run) {
  const outcome = OUTCOMES[run.verdict?.outcome ?? ""];
  return h(
    "div",
    { class: "stack" },
    heading([run.verdict?.title ?? `Fleet ${run.fleet}`, outcome && badge(outcome)]),
    facts([
      ["Kubernetes", run.kubernetes],
      ["Began", new Date(run.from).toLocaleString("en-GB")],
      ["Lasted", duration(run.to - run.from)],
      ["Folder", run.folder],
    ]),
    run.isCut && warning("The history outgrew its size, so what came before this beginning is gone."),
    run.damage.map((damage) => warning(`A part of the history is missing: ${damage}`)),
    run.verdict?.message && h("pre", { class: "scroll verdict" }, run.verdict.message),
  );
}

/** @param {Fault} fault */
function faultName({ id, kind, targets }) {
  const more = targets.length > 3 ? ` and ${number(targets.length - 3)} more` : "";
  return `#${id} ${kind} of ${targets.slice(0, 3).join(", ")}${more}`;
}

/**
 * @param {Run} run
 * @param {(lane: string) => void} show
 */
export function findings(run, show) {
  /** @param {string} name */
  const link = (name) => {
    const button = h("button", { type: "button", class: "link" }, name);
    button.addEventListener("click", () => show(name));
    return button;
  };
  /** @param {Finding} it */
  const item = (it) =>
    h(
      "li",
      { class: "finding" },
      h(
        "p",
        {},
        badge({ label: it.rule, sign: "!", tone: "bad" }),
        " ",
        link(it.objects[0] ?? ""),
        `: ${it.message}`,
      ),
      h("p", { class: "quiet" }, it.says),
      facts([
        ["Since", offset(run, it.time)],
        ["Also", it.objects.length > 1 ? it.objects.slice(1).map(link) : "–"],
        ["Faults before it", it.faults.map(faultName).join("; ") || "–"],
        ["Last writer", it.lastWriter || "–"],
      ]),
    );
  return card(
    "Findings",
    run.findings.length > 0 && number(run.findings.length),
    run.findings.length > 0
      ? h("ul", { class: "scroll" }, run.findings.map(item))
      : empty("No invariant was broken."),
    run.notJudged.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, `${counted(run.notJudged.length, "invariant")} not judged`),
        run.notJudged.join(", "),
      ),
  );
}

/** @param {Run} run */
export function faults(run) {
  const shown = run.faults.slice(-MOST_FAULTS);
  /** @param {Fault} it */
  const row = (it) => {
    const others = shown.flatMap((other) => {
      if (other === it || other.from === null || it.from === null) return [];
      const [from, to] = [Math.max(it.from, other.from), Math.min(it.to ?? run.to, other.to ?? run.to)];
      return from < to ? [`#${other.id}, ${offset(run, from)} to ${offset(run, to)}`] : [];
    });
    const more = others.length > 3 ? ` and ${number(others.length - 3)} more` : "";
    const times = [it.from, it.ended, it.to].map((time) => (time === null ? "–" : offset(run, time)));
    return [faultName(it), ...times, others.slice(0, 3).join("; ") + more || "–"];
  };
  const headings = ["Fault", "Took hold", "Ended", "Recovered", "Overlaps"];
  const note = shown.length < run.faults.length && `the last ${shown.length} of ${number(run.faults.length)}`;
  return card(
    "Faults",
    note,
    h("div", { class: "scroll" }, table(headings, shown.map(row), "There was no fault.")),
  );
}

/**
 * @param {Run} run
 * @param {Element[]} pictures
 */
export function charts(run, pictures) {
  const { last, peak, untilBound, untilRunning } = run.figures;
  /** @type {(key: keyof typeof last, unit?: number) => string} */
  const level = (key, unit = 1) =>
    `${number(last[key] / unit)} at the end, ${number(peak[key] / unit)} at most`;
  /** @param {number[]} waits */
  const wait = ([...waits]) =>
    waits.length === 0
      ? "no pod"
      : `median ${duration(waits[50] ?? 0)}, longest ${duration(waits[100] ?? 0)}`;
  const notes = [
    level("allocatedGpus"),
    level("allocatedMillicores", 1000),
    level("pendingPods"),
    `${number(last.restarts)} in all`,
    wait(untilBound),
    wait(untilRunning),
  ];
  const figures = run.charts.map((title, at) =>
    h("figure", {}, h("figcaption", {}, h("b", {}, title), " ", h("small", {}, notes[at])), pictures[at]),
  );
  return card("Figures", "", h("div", { class: "charts" }, figures));
}
