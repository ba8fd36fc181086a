// Asks for the fleet's token.

import { keepToken, token } from "./api.js";
import { h } from "./dom.js";
import { warning } from "./layout.js";

/**
 * @param {HTMLElement} place
 * @returns {Promise<void>}
 */
export function askForToken(place) {
  const input = h("input", {
    name: "token",
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "off",
  });
  const help = h("small", {}, "From FAUXLET_TOKEN or --token-file. It is kept until this tab is closed.");
  const form = h(
    "form",
    { class: "card stack token" },
    h("h1", {}, "This fleet needs a token"),
    h("label", {}, h("span", {}, "Token"), input, help),
    token() && h("div", { role: "alert" }, warning("The token is wrong.")),
    h("div", { class: "actions" }, h("button", { type: "submit", class: "primary" }, "Connect")),
  );
  document.querySelector("dialog")?.close();
  place.replaceChildren(form);
  input.focus();
  return new Promise((given) =>
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      keepToken(input.value.trim());
      given();
    }),
  );
}
