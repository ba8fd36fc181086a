// Keeps a copy of the fleet up to date from /v1/overview, for as long as the page can be seen.

/** @import { Fleet, Overview } from "./types.js" */
import { get, lines, parse, Refusal } from "./api.js";
import { reason } from "./text.js";

/** The stream has a line about every five seconds, or more often. */
const SILENCE_MS = 15_000;
/** The first line is the whole fleet. Giving up on it would only make a busy fauxlet start over. */
const FIRST_LINE_MS = 120_000;
const RETRY_MS = 2000;
const LET_GO = "the page is hidden or crowded";
/** A browser has six connections to a server for all its windows, so only so many keep a stream. */
const STREAMS = 3;

const windows = new BroadcastChannel("fauxlet-streams");
/** @type {Set<number>} The streams that are open in other windows, and newer than this one's last. */
const newer = new Set();
windows.addEventListener("message", ({ data: { id, isOpen } }) =>
  isOpen ? newer.add(id) : newer.delete(id),
);
const isCrowded = () => newer.size >= STREAMS;

/** @type {Fleet & Overview} */
export const fleet = { name: "", version: "", kubernetes: "", nodes: {}, faults: {}, problems: [] };

/**
 * @typedef {object} Listener
 * @property {() => void} connected The copy is whole and new: fauxlet may have been restarted.
 * @property {(nodes: string[]) => void} changed
 * @property {(why: string) => void} lost
 * @property {() => Promise<void>} locked Resolves once there is a token to try.
 */

/**
 * Applies a JSON Merge Patch (RFC 7396). Objects have no prototype, since a node or a label may be
 * called `constructor`.
 * @param {unknown} target
 * @param {unknown} patch
 * @returns {unknown}
 */
function merge(target, patch) {
  if (!isObject(patch)) return patch;
  const merged = isObject(target) ? target : Object.create(null);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else merged[key] = merge(merged[key], value);
  }
  return merged;
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Follows the stream until it ends, falls silent or is hidden. A crowded window takes only its first line.
 * @param {Listener} listener
 */
async function followOnce(listener) {
  const stop = new AbortController();
  const { signal } = stop;
  let watchdog = 0;
  const heard = (patience = SILENCE_MS) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => stop.abort(new Error("fauxlet has fallen silent")), patience);
  };
  document.addEventListener("visibilitychange", () => stop.abort(LET_GO), { signal });
  const [id, isLasting] = [Math.random(), !isCrowded()];
  /** @type {(isOpen: boolean) => unknown} */
  const tell = (isOpen) => isLasting && windows.postMessage({ id, isOpen });
  windows.addEventListener("message", () => isLasting && isCrowded() && stop.abort(LET_GO), { signal });
  addEventListener("pagehide", () => tell(false), { signal });
  if (isLasting) newer.clear();
  tell(true);
  try {
    heard();
    /** @type {Fleet} */
    const { name, version, kubernetes, shard } = await get("v1/fleet", signal);
    heard(FIRST_LINE_MS);
    let isFirst = true;
    for await (const line of lines("v1/overview?follow", signal, heard)) {
      const patch = parse(line);
      if (isFirst) {
        Object.assign(fleet, { name, version, kubernetes, shard }, merge(undefined, patch));
        listener.connected();
        if (!isLasting) return;
      } else {
        merge(fleet, patch);
        listener.changed(Object.keys(patch.nodes ?? {}));
      }
      isFirst = false;
    }
    throw new Error("fauxlet has closed the stream");
  } catch (error) {
    if (signal.reason !== LET_GO) throw signal.reason ?? error;
  } finally {
    clearTimeout(watchdog);
    stop.abort();
    tell(false);
  }
}

/** @param {Listener} listener */
export async function follow(listener) {
  for (;;) {
    if (document.hidden) {
      await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
      newer.clear();
    } else if (isCrowded()) {
      await new Promise((later) => setTimeout(later, RETRY_MS));
    }
    await followOnce(listener).catch(async (error) => {
      if (error instanceof Refusal && error.status === 401) return listener.locked();
      listener.lost(error instanceof TypeError ? "the stream has broken off" : reason(error));
      await new Promise((later) => setTimeout(later, RETRY_MS));
    });
  }
}
