// The devices of one node, from device plugins and DRA drivers alike.

/** @import { NodeDetail } from "./types.js" */
import { h } from "./dom.js";
import { card, empty } from "./layout.js";
import { verdict } from "./states.js";
import { byName } from "./text.js";

/** @typedef {{source: string, id: string, flaw: string, holders: string[], how: string}} Device */

/**
 * @param {NodeDetail} detail
 * @returns {Device[]}
 */
function devicesOf({ devices, draDevices, claims }) {
  const ofPlugins = devices.map(({ resource, id, healthy, removed, pod, containers }) => ({
    source: resource,
    id,
    flaw: removed ? "Removed" : healthy ? "" : "Unhealthy",
    holders: pod ? [pod] : [],
    how: pod ? `container ${containers.join(", ")}` : "",
  }));
  /** @type {Map<string, Device>} */
  const ofDrivers = new Map();
  for (const { driver, name, healthy, awaitedBy } of draDevices) {
    const how = awaitedBy.length > 0 ? "allocated, not prepared" : "";
    const flaw = healthy ? "" : "Unhealthy";
    ofDrivers.set(`${driver}/${name}`, { source: driver, id: name, flaw, holders: awaitedBy, how });
  }
  for (const claim of claims) {
    for (const path of new Set(claim.devices)) {
      const [source, id] = [path.replace(/\/.*/, ""), path.replace(/.*\//, "")];
      const device = ofDrivers.get(`${source}/${id}`) ?? {
        source,
        id,
        flaw: "Removed",
        holders: [],
        how: "",
      };
      const how = [device.how, `claim ${claim.name}`].filter(Boolean).join(", ");
      const holders = [...new Set([...device.holders, ...claim.pods])];
      ofDrivers.set(`${source}/${id}`, { ...device, holders, how });
    }
  }
  return [...ofPlugins, ...ofDrivers.values()].sort((a, b) => byName(a.id, b.id));
}

/**
 * @param {NodeDetail} detail
 * @param {string} whose Whose view it is.
 */
export function devicesCard(detail, whose) {
  const devices = devicesOf(detail);
  if (devices.length === 0) return card("Devices", whose, empty("It knows of no devices."));
  const groups = [...Map.groupBy(devices, (device) => device.source)].map(([source, own]) => {
    const tiles = own.map(({ id, flaw, holders, how }) =>
      h(
        "li",
        { class: flaw ? "held bad" : how && "held use" },
        h("code", {}, id),
        flaw && verdict(false, "", flaw),
        how ? [h("b", {}, holders.join(", ")), h("small", {}, how)] : !flaw && h("small", {}, "free"),
      ),
    );
    return [h("h3", {}, source), h("ul", { class: "devices" }, tiles)];
  });
  /** @type {(test: (device: Device) => unknown) => number} */
  const count = (test) => devices.filter(test).length;
  const flaws = [...Map.groupBy(devices, (device) => device.flaw)].filter(([flaw]) => flaw);
  const notes = [
    `${count((device) => device.how)} in use`,
    `${count((device) => !device.how && !device.flaw)} free`,
    ...flaws.map(([flaw, own]) => `${own.length} ${flaw.toLowerCase()}`),
  ];
  return card("Devices", `${notes.join(", ")} · ${whose}`, groups);
}
