// One node, with all that it holds.

/** @import { Call, Entry, JournalPage, NodeDetail, NodeSummary, View } from "./types.js" */
import { get } from "./api.js";
import { devicesCard } from "./devices.js";
import { h, render } from "./dom.js";
import { zoneOf } from "./grid.js";
import { badge, card, empty, facts, heading, table, warning } from "./layout.js";
import { fleet } from "./live.js";
import { faultList, injectButton, journal, moreButton } from "./parts.js";
import { podTable } from "./pods-view.js";
import { clusterStatus, NODE_STATES, stateOf, verdict } from "./states.js";
import { clock, counted, duration, number } from "./text.js";

const LISTED_ENTRIES = 40;
const PAGE = 5000;
/** As many as the journal keeps. */
const KEPT_ENTRIES = 20_000;
const PLUGIN_TYPES = { DevicePlugin: "Device plugin", DRAPlugin: "DRA", CSIPlugin: "CSI" };

/** @param {Call} call */
function callItem(call) {
  const took = duration(call.durationSeconds * 1000);
  const outcome = call.open
    ? badge({ label: "Open", sign: "○", tone: "plain" })
    : verdict(call.error === null, took, `Failed in ${took}`);
  /** @type {(title: string, message: unknown) => HTMLElement} */
  const message = (title, message) =>
    h("div", {}, h("h3", {}, title), h("pre", {}, JSON.stringify(message, null, 2)));
  return h(
    "details",
    { class: "call", "data-key": call.sequence },
    h(
      "summary",
      {},
      h("time", { datetime: call.time }, clock(call.time)),
      h("b", {}, call.rpc),
      h("span", { class: "quiet" }, call.plugin),
      outcome,
      call.error && h("span", { class: "error" }, call.error),
    ),
    h("div", { class: "columns" }, message("Request", call.request), message("Response", call.response)),
  );
}

/**
 * @param {NodeSummary} node
 * @param {NodeDetail} detail
 */
function holdings(node, detail) {
  const whose =
    node.kubeletRunning || !node.bootId
      ? "the node's own view"
      : "the node's own view when its kubelet stopped";
  const resources = detail.resources.map((it) => [it.name, it.capacity, it.allocatable, it.requested]);
  const claims = detail.claims.map((claim) => [
    `${claim.namespace}/${claim.name}`,
    verdict(claim.prepared, "Prepared", "Not prepared"),
    claim.pods.join(", "),
    claim.devices.join(", "),
  ]);
  const volumes = detail.volumes.map((volume) => [
    volume.name,
    volume.driver,
    volume.problem ? `${volume.state}: ${volume.problem}` : volume.state,
    volume.pods.join(", "),
  ]);
  const plugins = detail.plugins.map((plugin) => [
    plugin.name ?? "–",
    `${PLUGIN_TYPES[plugin.type]} ${plugin.apiVersion ?? ""}, ${plugin.source}`,
    verdict(plugin.connected, "Connected", plugin.registered ? "Disconnected" : "Not registered"),
    plugin.restarts,
  ]);
  const callCount = Object.values(detail.callCounts).reduce((sum, count) => sum + count, 0);
  return [
    detail.problem !== node.problem && detail.problem && warning(detail.problem),
    card("Pods", `${number(detail.boundPods.length)} in the cluster`, podTable(detail.boundPods, "IP")),
    devicesCard(detail, whose),
    h(
      "div",
      { class: "columns" },
      card(
        "Resources",
        "in the cluster",
        table(["Resource", "Capacity", "Allocatable", "Requested"], resources, "It has no Node."),
      ),
      card(
        "Plugins",
        "the node's own view",
        table(["Plugin", "Type", "State", "Restarts"], plugins, "No plugins."),
      ),
    ),
    claims.length > 0 && card("Claims", whose, table(["Claim", "State", "Pods", "Devices"], claims, "")),
    volumes.length > 0 && card("Volumes", whose, table(["Volume", "Driver", "State", "Pods"], volumes, "")),
    card(
      "gRPC calls",
      callCount > 0 && `the latest of ${counted(callCount, "call")}, newest first`,
      callCount > 0
        ? h("div", { class: "scroll" }, detail.calls.toReversed().map(callItem))
        : empty("No calls."),
    ),
  ];
}

/** @param {NodeSummary} node */
function summary(node) {
  /** @type {(title: string, ids: number[]) => false | HTMLElement} */
  const faults = (title, ids) =>
    ids.length > 0 && card(title, "", faultList(ids.flatMap((id) => fleet.faults[id] ?? [])));
  return [
    heading(
      [node.name, badge(NODE_STATES[stateOf(node)])],
      injectButton("Inject a fault…", { kind: "partition", nodes: node.name }),
      injectButton("Reboot…", { kind: "reboot", nodes: node.name, for: "10s" }, "primary"),
    ),
    facts([
      ["In the cluster", h("span", { id: "cluster-status" }, clusterStatus(node))],
      ["Taints", h("span", { id: "taints" }, node.cluster.taints.join(", ") || "–")],
      ["Pool", node.adopted ? `${node.pool} (adopted)` : node.pool],
      ["Zone", zoneOf(node) || "–"],
      ["Power", node.power],
      ["Kubelet", node.kubeletRunning ? "running" : "stopped"],
      ["Boot ID", h("code", {}, node.bootId || "–")],
    ]),
    node.problem && warning(node.problem),
    faults("Faults", node.faults),
    faults("Faults to come", node.upcoming),
  ];
}

/** @param {NodeSummary} node */
function labelsCard(node) {
  const labels = Object.entries(node.labels).map(([key, value]) => h("li", {}, `${key}=${value}`));
  return card("Labels", "", h("ul", { class: "labels" }, labels));
}

/**
 * @param {string} name
 * @returns {View}
 */
export function nodeView(name) {
  const body = h("div", { class: "stack" });
  let listed = LISTED_ENTRIES;
  const older = moreButton("Show older entries", () => {
    listed *= 4;
    draw();
  });
  /** @type {NodeDetail | undefined} */
  let detail;
  /** @type {Entry[]} */
  let entries = [];
  let after = 0;

  function draw() {
    const node = fleet.nodes[name];
    if (!node) return render(body, heading(name), empty("The fleet has no such node."));
    const story =
      node.shard === fleet.shard
        ? h(
            "div",
            { class: "scroll" },
            journal(entries.slice(-listed).reverse(), () => ""),
          )
        : empty(`Its journal is on shard ${node.shard}.`);
    const rest = detail && [holdings(node, detail), labelsCard(node), card("Journal", "newest first", story)];
    render(body, summary(node), rest);
    older.hidden = entries.length <= listed;
  }

  /** @param {boolean} anew */
  async function load(anew) {
    if (anew) after = 0;
    const [node, word] = [fleet.nodes[name], encodeURIComponent(name)];
    if (!node) return;
    detail = await get(`v1/nodes/${word}`);
    if (node.shard !== fleet.shard) return;
    for (let count = PAGE; count === PAGE; ) {
      /** @type {JournalPage} */
      const page = await get(`v1/journal?node=${word}&after=${after}&limit=${PAGE}`);
      entries = [...(after > 0 ? entries : []), ...page.items].slice(-KEPT_ENTRIES);
      [after, count] = [page.next, page.items.length];
    }
  }

  return { title: name, element: h("div", { class: "stack" }, body, older), update: draw, load };
}
