// What a view keeps in its address, so that it outlasts a reload and can be passed on.

export function chosen() {
  return new URLSearchParams(location.hash.split("?")[1]);
}

/**
 * An empty value takes the choice back.
 * @param {string} name
 * @param {string} value
 */
export function choose(name, value) {
  const all = chosen();
  if (value) all.set(name, value);
  else all.delete(name);
  const path = location.hash.split("?")[0] || "#/";
  history.replaceState(history.state, "", all.size > 0 ? `${path}?${all}` : path);
}

/** Notes how far the page is scrolled, for Back and for a reload. */
export function keepPlace() {
  history.replaceState({ top: scrollY }, "");
}

export function returnToPlace() {
  scrollTo(0, history.state?.top ?? 0);
}
