// One node, with all that it holds.

/** @import { Call, Entry, JournalPage, NodeDetail, NodeSummary, View } from "./types.js" */
import { get } from "./api.js";
import { h, render } from "./dom.js";
import { zoneOf } from "./grid.js";
import { badge, card, empty, facts, heading, table, warning } from "./layout.js";
import { fleet } from "./live.js";
import { faultList, injectButton, journal } from "./parts.js";
import { NODE_STATES, stateOf, verdict } from "./states.js";
import { byName, clock, counted, duration, number } from "./text.js";

const KEPT_ENTRIES = 40;
const PLUGIN_TYPES = { DevicePlugin: "Device plugin", DRAPlugin: "DRA", CSIPlugin: "CSI" };

/** @typedef {{source: string, id: string, isHealthy: boolean, holders: string[], how: string}} Device */

/**
 * The devices of device plugins and of DRA drivers alike.
 * @param {NodeDetail} detail
 * @returns {Device[]}
 */
function devicesOf({ devices, draDevices, claims }) {
  const ofPlugins = devices.map(({ resource, id, healthy, pod, containers }) => ({
    source: resource,
    id,
    isHealthy: healthy,
    holders: pod ? [pod] : [],
    how: pod ? `container ${containers.join(", ")}` : "",
  }));
  const ofDrivers = draDevices.map(({ driver, name, healthy }) => {
    /** @type {(path: string) => boolean} */
    const isThis = (path) => path.startsWith(`${driver}/`) && path.endsWith(`/${name}`);
    const own = claims.filter((claim) => claim.devices.some(isThis));
    const how = own.map((claim) => `claim ${claim.name}`).join(", ");
    return { source: driver, id: name, isHealthy: healthy, holders: own.flatMap((claim) => claim.pods), how };
  });
  return [...ofPlugins, ...ofDrivers].sort((a, b) => byName(a.id, b.id));
}

/** @param {NodeDetail} detail */
function devicesCard(detail) {
  const devices = devicesOf(detail);
  const groups = [...Map.groupBy(devices, (device) => device.source)].map(([source, own]) => {
    const tiles = own.map(({ id, isHealthy, holders, how }) =>
      h(
        "li",
        { class: isHealthy ? how && "held use" : "held bad" },
        h("code", {}, id),
        !isHealthy && verdict(false, "", "Unhealthy"),
        how ? [h("b", {}, holders.join(", ")), h("small", {}, how)] : h("small", {}, "free"),
      ),
    );
    return [h("h3", {}, source), h("ul", { class: "devices" }, tiles)];
  });
  if (devices.length === 0) return card("Devices", "", empty("No devices."));
  const held = devices.filter((device) => device.how).length;
  return card("Devices", `${held} of ${devices.length} in use`, groups);
}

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

/** @param {NodeDetail} detail */
function holdings(detail) {
  const pods = detail.pods.map((pod) => [`${pod.namespace}/${pod.name}`, pod.phase, pod.ip ?? "–"]);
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
    devicesCard(detail),
    h(
      "div",
      { class: "columns" },
      card("Pods", number(pods.length), table(["Pod", "Phase", "IP"], pods, "No pods.")),
      card("Plugins", "", table(["Plugin", "Type", "State", "Restarts"], plugins, "No plugins.")),
    ),
    claims.length > 0 && card("Claims", "", table(["Claim", "State", "Pods", "Devices"], claims, "")),
    volumes.length > 0 && card("Volumes", "", table(["Volume", "Driver", "State", "Pods"], volumes, "")),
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
  const faults = node.faults.flatMap((id) => fleet.faults[id] ?? []);
  return [
    heading(
      [node.name, badge(NODE_STATES[stateOf(node)])],
      injectButton("Inject a fault…", { kind: "partition", nodes: node.name }),
      injectButton("Reboot…", { kind: "reboot", nodes: node.name, for: "10s" }, "primary"),
    ),
    facts([
      ["Pool", node.adopted ? `${node.pool} (adopted)` : node.pool],
      ["Zone", zoneOf(node) || "–"],
      ["Power", node.power],
      ["Kubelet", node.kubeletRunning ? "running" : "stopped"],
      ["Boot ID", h("code", {}, node.bootId || "–")],
    ]),
    node.problem && warning(node.problem),
    faults.length > 0 && card("Faults", "", faultList(faults)),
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
  const element = h("div", { class: "stack" });
  /** @type {NodeDetail | undefined} */
  let detail;
  /** @type {Entry[]} */
  let entries = [];
  let after = 0;

  function draw() {
    const node = fleet.nodes[name];
    if (!node) return render(element, heading(name), empty("The fleet has no such node."));
    const story =
      node.shard === fleet.shard
        ? h(
            "div",
            { class: "scroll" },
            journal(entries.toReversed(), () => ""),
          )
        : empty(`Its journal is on shard ${node.shard}.`);
    const rest = detail && [holdings(detail), card("Journal", "newest first", story), labelsCard(node)];
    render(element, summary(node), rest);
  }

  /** @param {boolean} anew */
  async function load(anew) {
    if (anew) after = 0;
    const [node, word] = [fleet.nodes[name], encodeURIComponent(name)];
    if (!node) return;
    detail = await get(`v1/nodes/${word}`);
    if (node.shard !== fleet.shard) return;
    /** @type {JournalPage} */
    const page = await get(`v1/journal?node=${word}&after=${after}&limit=5000`);
    entries = [...(after > 0 ? entries : []), ...page.items].slice(-KEPT_ENTRIES);
    after = page.next;
  }

  return { title: name, element, update: draw, load };
}
