// A form that sends one request, and shows it as a curl line while it is filled in.

/** @import { Child, Request } from "./types.js" */
import { curl, Refusal, send } from "./api.js";
import { h, render } from "./dom.js";
import { warning } from "./layout.js";
import { reason } from "./text.js";

/**
 * @param {HTMLElement} line
 * @param {HTMLElement} button
 */
async function copy(line, button) {
  getSelection()?.selectAllChildren(line);
  try {
    await navigator.clipboard.writeText(line.textContent ?? "");
    render(button, "Copied");
  } catch {
    // Only loopback and HTTPS pages may write to the clipboard.
    render(button, "Press Ctrl-C");
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {unknown} error
 */
function blame(form, error) {
  const name = error instanceof Refusal && error.field?.match(/^\w+/)?.[0];
  const field = name && form.elements.namedItem(name);
  if (!(field instanceof HTMLElement)) return;
  field.setAttribute("aria-invalid", "true");
  field.focus();
}

/**
 * @param {string} title
 * @param {string} verb The label of the button that sends it.
 * @param {Child} content
 * @param {(values: FormData) => Request} request
 */
export function openForm(title, verb, content, request) {
  const line = h("pre", { class: "curl" });
  const copier = h("button", { type: "button" });
  const refusal = h("div", { role: "alert" });
  const cancel = h("button", { type: "button" }, "Cancel");
  const submit = h("button", { type: "submit", class: "primary" }, verb);
  const form = h(
    "form",
    { autocomplete: "off" },
    h("div", { class: "form-body stack" }, h("h2", { id: "form-title" }, title), content),
    h(
      "div",
      { class: "form-foot stack" },
      h("div", {}, h("div", { class: "card-head" }, h("h3", {}, "The same with curl"), copier), line),
      refusal,
      h("div", { class: "actions" }, cancel, submit),
    ),
  );
  const dialog = h("dialog", { "aria-labelledby": "form-title" }, form);
  const current = () => request(new FormData(form));
  const refresh = () => {
    render(line, curl(current()));
    render(copier, "Copy");
    form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  };
  form.addEventListener("input", refresh);
  form.addEventListener("change", refresh);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      await send(current());
      dialog.close();
    } catch (error) {
      render(refusal, warning(reason(error)));
      blame(form, error);
    }
    submit.disabled = false;
  });
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || event.target instanceof HTMLButtonElement) return;
    event.preventDefault();
    submit.click();
  });
  copier.addEventListener("click", () => copy(line, copier));
  cancel.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  refresh();
  document.querySelector("dialog")?.remove();
  document.body.append(dialog);
  dialog.showModal();
  (form.querySelector("select") ?? submit).focus();
}
