// Builds and updates elements. No text is ever parsed as HTML.

/** @import { Child } from "./types.js" */
import { visible } from "./text.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) set(element, name, value === true ? "" : String(value));
  }
  append(element, children);
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {string} value
 */
function set(element, name, value) {
  // The content security policy refuses style attributes, but not the style object.
  if (name === "style") element.style.cssText = value;
  else element.setAttribute(name, visible(value));
}

/**
 * @param {HTMLElement} parent
 * @param {Child} child
 */
function append(parent, child) {
  if (Array.isArray(child)) for (const each of child) append(parent, each);
  else if (child instanceof Node) parent.append(child);
  else if (child || child === 0) parent.append(visible(String(child)));
}

/**
 * Gives an element these children by editing those that it has, so that focus, selected text and
 * open details survive. Children are paired by `data-key`, and else by their order.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function render(parent, ...children) {
  editChildren(parent, h("div", {}, children));
}

/** @param {Node} node */
function kindOf(node) {
  return `${node.nodeName} ${node instanceof HTMLElement ? node.dataset.key : ""}`;
}

/**
 * @param {HTMLElement} shown
 * @param {HTMLElement} wanted
 */
function editChildren(shown, wanted) {
  const spare = Map.groupBy([...shown.childNodes], kindOf);
  const children = [...wanted.childNodes].map((child) => {
    const old = spare.get(kindOf(child))?.shift();
    if (old) edit(old, child);
    return old ?? child;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = shown.firstChild;
  for (const child of children) {
    if (child === next) next = child.nextSibling;
    else shown.insertBefore(child, next);
  }
}

/**
 * Makes an element like another.
 * @param {Node} shown
 * @param {Node} wanted
 */
export function edit(shown, wanted) {
  if (shown.isEqualNode(wanted)) return;
  if (!(shown instanceof HTMLElement && wanted instanceof HTMLElement)) {
    shown.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of shown.getAttributeNames()) {
    if (name !== "open" && !wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) set(shown, name, value);
  }
  editChildren(shown, wanted);
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * The element that an event happened in, of those that match.
 * @param {Event} event
 * @param {string} selector
 */
export function within(event, selector) {
  const found = event.target instanceof Element && event.target.closest(selector);
  return found instanceof HTMLElement ? found : undefined;
}
