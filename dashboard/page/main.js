// Chooses the view, keeps it up to date, and says how the connection stands.

/** @import { View } from "./types.js" */
import { keepPlace, returnToPlace } from "./address.js";
import { byId, h, render, within } from "./dom.js";
import { loadKinds, openHealForm, openInjectForm } from "./fault-forms.js";
import { faultView } from "./fault-view.js";
import { findings, findingsView, loadFindingsIfCheap } from "./findings-view.js";
import { fleetView } from "./fleet-view.js";
import { badge, warning } from "./layout.js";
import { fleet, follow } from "./live.js";
import { nodeView } from "./node-view.js";
import { podsView } from "./pods-view.js";
import { faultsUnderWay } from "./states.js";
import { clock, reason } from "./text.js";
import { timelineView } from "./timeline-view.js";
import { askForToken } from "./token-form.js";

const THEME_KEY = "fauxlet-theme";
const LOAD_MS = 1500;

const CONNECTIONS = {
  connecting: { label: "Connecting", sign: "○", tone: "plain" },
  live: { label: "Live", sign: "●", tone: "good" },
  lost: { label: "Offline", sign: "✕", tone: "bad" },
  locked: { label: "Locked", sign: "!", tone: "warn" },
};

const main = byId("main");
/** @type {keyof typeof CONNECTIONS} */
let connection = "connecting";
/** How often it has been made. */
let connections = 0;
/** @type {View | undefined} */
let view;
/** @type {number | undefined} When the stream last had a line. */
let heardAt;
/** Why the connection is lost, or why the last request failed. */
let trouble = "";

function drawFrame() {
  const count = faultsUnderWay().length;
  const about = [fleet.name, `Kubernetes ${fleet.kubernetes}`, fleet.shard && `shard ${fleet.shard}`];
  const age = heardAt ? ` This is the fleet as it was at ${clock(heardAt)}.` : "";
  const notice = connection === "lost" ? `No connection: ${trouble}. Trying again.${age}` : trouble;
  document.body.dataset.connection = connection;
  render(byId("about"), fleet.name && about.filter(Boolean).join(" · "));
  render(byId("to-faults"), "Faults", count > 0 && h("span", { class: "count" }, count));
  render(
    byId("to-findings"),
    "Findings",
    findings.total > 0 && h("span", { class: "count" }, findings.total),
  );
  render(byId("connection"), badge(CONNECTIONS[connection]));
  render(byId("notices"), [notice, ...fleet.problems].filter(Boolean).map(warning));
}

/** @param {string} why */
function report(why) {
  if (connection === "live") trouble = why;
  drawFrame();
}

/**
 * Redraws a view, with what it fetches for itself, for as long as it is shown.
 * @param {View} shown
 */
async function keepFresh(shown) {
  let loadedUnder = connections;
  let isFirst = true;
  while (view === shown) {
    if (connection === "live" && !document.hidden) {
      const anew = loadedUnder !== connections;
      loadedUnder = connections;
      const why = await shown.load?.(anew).catch(reason);
      if (view !== shown) return;
      shown.update([]);
      if (isFirst && scrollY === 0) returnToPlace();
      isFirst = false;
      // The stream tells of a lost connection.
      await Promise.allSettled([loadKinds(), loadFindingsIfCheap()]);
      report(why ? `Cannot load this view: ${why}.` : "");
    }
    await new Promise((later) => setTimeout(later, LOAD_MS));
  }
}

function route() {
  // Names and IDs have no character that an address escapes.
  const [, section, name] = location.hash.replace(/\?.*/, "").split("/");
  if (section === "nodes" && name) view = nodeView(name);
  else if (section === "faults") view = name ? faultView(name) : timelineView();
  else if (section === "pods") view = podsView();
  else if (section === "findings") view = findingsView();
  else view = fleetView();
  const current = document.getElementById(`to-${section}`) ?? byId("to-fleet");
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = String(link === current);
  document.title = `${view.title} · fauxlet`;
  view.update([]);
  main.replaceChildren(view.element);
  returnToPlace();
  keepFresh(view);
}

function offerThemes() {
  const select = /** @type {HTMLSelectElement} */ (byId("theme"));
  select.value = localStorage.getItem(THEME_KEY) ?? select.value;
  document.documentElement.style.colorScheme = select.value;
  select.addEventListener("change", () => {
    localStorage.setItem(THEME_KEY, select.value);
    document.documentElement.style.colorScheme = select.value;
  });
}

addEventListener("hashchange", ({ oldURL }) => {
  // The link to a list leads back to what was chosen there.
  const { hash } = new URL(oldURL);
  const list = hash.match(/^(?:#\/)?(pods)?(?:\?|$)/);
  if (list) byId(`to-${list[1] ?? "fleet"}`).setAttribute("href", hash || "#/");
  document.querySelector("dialog")?.close();
  if (!view) return;
  route();
  main.focus({ preventScroll: true });
});

history.scrollRestoration = "manual";
for (const type of ["scrollend", "pagehide"]) addEventListener(type, keepPlace);

addEventListener("click", (event) => {
  keepPlace();
  const { inject, heal } = within(event, "button")?.dataset ?? {};
  if (heal !== undefined) openHealForm(heal);
  if (inject)
    openInjectForm(JSON.parse(inject)).catch((error) => report(`Cannot open the form: ${reason(error)}.`));
});

addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  if (event.key !== "/" || !search || within(event, "input, select, dialog")) return;
  event.preventDefault();
  search.focus();
});

offerThemes();
drawFrame();
follow({
  connected() {
    connections += 1;
    [connection, trouble, heardAt] = ["live", "", Date.now()];
    if (view) view.update(Object.keys(fleet.nodes));
    else route();
    drawFrame();
  },
  changed(nodes) {
    heardAt = Date.now();
    view?.update(nodes);
    drawFrame();
  },
  lost(why) {
    [connection, trouble] = ["lost", why];
    drawFrame();
  },
  locked() {
    [connection, trouble, view] = ["locked", "", undefined];
    drawFrame();
    return askForToken(main);
  },
});
