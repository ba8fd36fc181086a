// The log of one lane. Logs are unpacked only when they are looked at.

/** @import { Entry, Run } from "./types.js" */
import { h } from "../page/dom.js";

/**
 * A time as it is counted from the beginning of its run.
 * @param {Run} run
 * @param {number} time
 */
export function offset(run, time) {
  const tenths = Math.max(0, Math.round((time - run.from) / 100));
  const [minutes, seconds] = [Math.floor(tenths / 600), ((tenths % 600) / 10).toFixed(1)];
  return minutes === 0 ? `${seconds}s` : `${minutes}m ${seconds}s`;
}

/**
 * @param {Run} run
 * @param {number} lane
 * @returns {Promise<Entry[]>}
 */
export async function readLog(run, lane) {
  const packed = Uint8Array.from(atob(run.logs[lane % run.logs.length] ?? ""), (it) => it.charCodeAt(0));
  const text = await new Response(
    new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).text();
  const own = text.split("\n").filter((line) => line.startsWith(`[${lane},`));
  return own.map((line) => JSON.parse(line));
}

/**
 * @param {Run} run
 * @param {Entry} entry
 */
export function logItem(run, [, time, kind, text]) {
  const [first, ...rest] = text.split("\n");
  const content =
    kind === "object"
      ? h(
          "details",
          {},
          h("summary", {}, "As it was first seen"),
          h("pre", {}, JSON.stringify(JSON.parse(text), null, 2)),
        )
      : [first, rest.length > 0 && h("pre", {}, rest.join("\n"))];
  const tone = kind.startsWith("fault") || kind === "warning" ? "bad" : kind === "step" ? "busy" : "plain";
  const stamp = h("time", { title: new Date(time).toISOString() }, offset(run, time));
  return h("li", { class: tone }, stamp, h("code", {}, kind), h("div", {}, content));
}
