// Sets the runs of a report side by side, so that the same parts of each are in one row.

/** @import { Run } from "./types.js" */
import { byId, h } from "../page/dom.js";
import { charts, faults, findings, verdict } from "./summary.js";
import { timeline } from "./timeline.js";

/** @type {Run[]} */
const runs = JSON.parse(byId("data").textContent ?? "");
const pictures = [...byId("pictures").children];

const columns = runs.map((run) => {
  const { lanes, log, show } = timeline(run);
  const own = pictures.splice(0, run.charts.length);
  const parts = [verdict(run), findings(run, show), faults(run), lanes, log, charts(run, own)];
  return h("div", { class: "run" }, parts);
});
document.title = `${runs.map((run) => run.verdict?.title ?? run.fleet).join(" | ")} · fauxlet report`;
byId("runs").append(...columns);
