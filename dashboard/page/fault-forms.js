// The forms that add and end faults. The kinds and their fields come from /openapi.json.

/** @import { Schema } from "./types.js" */
import { get } from "./api.js";
import { openForm } from "./dialog.js";
import { h } from "./dom.js";
import { fleet } from "./live.js";
import { targets } from "./parts.js";

const WHERE = ["nodes", "pool", "selector", "by", "count", "percent", "seed"];
const WHEN = ["for", "after", "stagger", "every"];

/** @type {Map<string, Schema>} The schema of each kind of fault. */
let kinds = new Map();

/** Ahead of time, so that a form opens while fauxlet is away too. */
export async function loadKinds() {
  if (kinds.size > 0) return;
  /** @type {{components: {schemas: Record<string, Schema>}}} */
  const { components } = await get("openapi.json");
  const schemas = components.schemas.Fault?.oneOf?.flatMap(
    ({ $ref }) => components.schemas[$ref.replace(/.*\//, "")] ?? [],
  );
  kinds = new Map(schemas?.map((schema) => [String(schema.properties?.kind?.enum?.[0]), schema]));
}

/**
 * Gives each label's key the prefix that the search lets one leave out.
 * @param {string} text
 */
function withPrefixes(text) {
  const keys = new Set(Object.values(fleet.nodes).flatMap((node) => Object.keys(node.labels)));
  return text.replace(/(?<=(?:^|,)[\s!]*)[\w.-]+(?![\w./-]|[^(]*\))/g, (key) => {
    const [only, other] = [...keys].filter((whole) => whole.endsWith(`/${key}`) && !whole.includes("beta."));
    return only && !other && !keys.has(key) ? only : key;
  });
}

/**
 * @param {Schema} schema
 * @returns {(string | undefined)[]}
 */
function typesOf(schema) {
  return schema.anyOf?.flatMap(typesOf) ?? [schema.type].flat();
}

/**
 * What was typed, as JSON. Numbers keep their digits, since a seed has 64 bits. Text that does not
 * fit is sent as it is, for the API to say why.
 * @param {string} text
 * @param {Schema} schema
 * @returns {string}
 */
function toJson(text, schema) {
  const items = schema.anyOf?.find((choice) => choice.type === "array")?.items;
  if (items)
    return `[${
      text
        .match(/[^\s,]+/g)
        ?.map((word) => toJson(word, items))
        .join(", ") ?? ""
    }]`;
  const types = typesOf(schema);
  const digits = text.match(/^\+?(?=\.?\d)0*(\d*)(?:\.|(\.\d+))? ?%?$/);
  if (digits && (types.includes("integer") || types.includes("number")))
    return (digits[1] || 0) + (digits[2] ?? "");
  return types.includes("boolean") ? text : JSON.stringify(text);
}

/**
 * @param {string} name
 * @param {string[]} words
 * @param {string | undefined} chosen
 */
function choice(name, words, chosen) {
  const options = words.map((word) => h("option", { value: word, selected: word === chosen }, word));
  return h("select", { name }, options);
}

/**
 * @param {string} name
 * @param {Schema} schema
 * @param {boolean} required
 * @param {string | undefined} value
 */
function field(name, schema, required, value) {
  const pools = () => [...new Set(Object.values(fleet.nodes).map((node) => node.pool))];
  const words = name === "pool" ? pools() : schema.enum?.filter((word) => word !== null);
  let control;
  if (words) {
    control = choice(name, ["", ...words], value);
    control.required = required;
  } else if (typesOf(schema).includes("boolean")) {
    control = h("input", { name, type: "checkbox", value: "true", checked: value === "true" });
  } else {
    control = h("input", { name, value, required, spellcheck: "false", autocapitalize: "off" });
  }
  const help = schema.description?.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
  return h("label", {}, h("span", {}, name, required && " (required)"), control, h("small", {}, help));
}

/**
 * @param {Schema} kind
 * @param {Record<string, string>} values
 */
function fieldsets({ properties = {}, required = [], description }, values) {
  const own = Object.keys(properties).filter((name) => !["kind", ...WHERE, ...WHEN].includes(name));
  own.sort((a, b) => Number(required.includes(b)) - Number(required.includes(a)));
  const sets = Object.entries({ What: own, Where: WHERE, When: WHEN }).map(([title, names]) => {
    const fields = names.flatMap((name) =>
      properties[name] ? field(name, properties[name], required.includes(name), values[name]) : [],
    );
    return fields.length > 0 && h("fieldset", {}, h("legend", {}, title), fields);
  });
  return [h("p", { class: "quiet" }, description), ...sets.filter((set) => set !== false)];
}

/** @param {Record<string, string>} preset */
export async function openInjectForm(preset) {
  await loadKinds();
  const kind = choice("kind", [...kinds.keys()], preset.kind);
  const fields = h("div", { class: "stack" });
  /** @type {Record<string, string>} What was typed, and the nodes, hold for any kind. */
  const values = { nodes: preset.nodes ?? "" };
  const showFields = () => {
    const all = kind.value === preset.kind ? { ...preset, ...values } : values;
    fields.replaceChildren(...fieldsets(kinds.get(kind.value) ?? {}, all));
  };
  fields.addEventListener("input", ({ target }) => {
    const isField = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    if (isField && [...WHERE, ...WHEN].includes(target.name)) values[target.name] = target.value;
  });
  kind.addEventListener("change", showFields);
  showFields();
  const content = [h("label", { class: "kind" }, h("span", {}, "kind"), kind), fields];
  openForm("Inject a fault", "Inject", content, (form) => {
    const properties = kinds.get(kind.value)?.properties ?? {};
    const members = [...form].flatMap(([name, value]) => {
      const typed = String(value).trim();
      const text = name === "selector" || name === "by" ? withPrefixes(typed) : typed;
      return text ? `"${name}": ${toJson(text, properties[name] ?? {})}` : [];
    });
    return { method: "POST", path: "v1/faults", body: `{${members.join(", ")}}` };
  });
}

/** @param {string} id A fault's ID, or nothing for all. */
export function openHealForm(id) {
  const fault = fleet.faults[id];
  const text = h(
    "p",
    {},
    fault ? `Ends the ${fault.kind} of ${targets(fault).textContent}.` : "Ends every fault.",
  );
  const path = id ? `v1/faults/${id}?createdAt=${fault?.createdAt}` : "v1/faults";
  openForm(id ? `Heal fault ${id}` : "Heal all faults", "Heal", text, () => ({ method: "DELETE", path }));
}
