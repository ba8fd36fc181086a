// Calls the HTTP API, and writes the same calls for curl.

/** @import { Request } from "./types.js" */
import { visible } from "./text.js";

const TOKEN_KEY = "fauxlet-token";

/** An answer that is not a success. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {{detail?: string, field?: string}} problem
   */
  constructor(status, problem) {
    super(problem.detail ?? `the answer has the status ${status}`);
    this.status = status;
    this.field = problem.field;
  }
}

export function token() {
  return sessionStorage.getItem(TOKEN_KEY);
}

/** @param {string} secret */
export function keepToken(secret) {
  sessionStorage.setItem(TOKEN_KEY, secret);
}

/**
 * Paths are relative, so that a proxy may put the page under a prefix.
 * @param {string} path
 */
function address(path) {
  return new URL(path, location.origin + location.pathname).href;
}

/**
 * @param {Request} request
 * @param {AbortSignal} signal
 */
export async function send({ method, path, body }, signal = AbortSignal.timeout(60_000)) {
  const headers = new Headers();
  if (token()) headers.set("authorization", `Bearer ${token()}`);
  if (body) headers.set("content-type", "application/json");
  const response = await fetch(address(path), { method, headers, body, signal }).catch((error) => {
    throw error instanceof TypeError ? new Error("fauxlet does not answer") : error;
  });
  if (!response.ok) throw new Refusal(response.status, await response.json().catch(() => ({})));
  return response;
}

/**
 * @template Answer
 * @param {string} path
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
export async function get(path, signal) {
  return parse(await (await send({ method: "GET", path }, signal)).text());
}

/**
 * A seed has 64 bits, which a number would round.
 * @param {string} json
 */
export function parse(json) {
  return JSON.parse(json.replace(/([{,]"seed":)(\d+)/g, '$1"$2"'));
}

/**
 * The lines of an answer that does not end.
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {() => void} onBytes
 */
export async function* lines(path, signal, onBytes) {
  const { body } = await send({ method: "GET", path }, signal);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    onBytes();
    const whole = chunk.value.split("\n");
    whole[0] = rest + whole[0];
    rest = whole.pop() ?? "";
    yield* whole;
  }
}

/** @param {string} word */
function quoted(word) {
  return `'${visible(word).replaceAll("'", "'\\''")}'`;
}

/**
 * The request as a shell command. It names the token's variable, and never holds the token.
 * @param {Request} request
 */
export function curl({ method, path, body }) {
  const parts = [`curl -X ${method} ${quoted(address(path))}`];
  if (token()) parts.push('-H "authorization: Bearer $FAUXLET_TOKEN"');
  if (body) parts.push("-H 'content-type: application/json'", `-d ${quoted(body)}`);
  return parts.join(" \\\n  ");
}
