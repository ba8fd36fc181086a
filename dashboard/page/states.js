// The states that the page tells apart. Each has a sign, so that none rests on colour alone.

/** @import { FaultSummary, NodeSummary } from "./types.js" */
import { badge } from "./layout.js";
import { fleet } from "./live.js";

export const NODE_STATES = {
  ready: { label: "Ready", sign: "✓", tone: "good" },
  settling: { label: "Settling", sign: "~", tone: "busy" },
  faulted: { label: "Ready with a fault", sign: "!", tone: "warn" },
  "not-ready": { label: "Not ready", sign: "?", tone: "bad" },
  "kubelet-stopped": { label: "Kubelet stopped", sign: "■", tone: "bad" },
  "shutting-down": { label: "Shutting down", sign: "↓", tone: "busy" },
  off: { label: "Off", sign: "✕", tone: "off" },
  booting: { label: "Booting", sign: "↑", tone: "busy" },
};

export const FAULT_STATES = {
  pending: { label: "Pending", sign: "○", tone: "plain" },
  active: { label: "Active", sign: "●", tone: "bad" },
  recovering: { label: "Recovering", sign: "↑", tone: "busy" },
  recovered: { label: "Recovered", sign: "✓", tone: "good" },
};

/**
 * @param {NodeSummary} node
 * @returns {keyof typeof NODE_STATES}
 */
export function stateOf(node) {
  if (node.power !== "on") return node.power;
  if (!node.kubeletRunning) return "kubelet-stopped";
  if (!node.ready) return "not-ready";
  if (node.faults.length > 0) return "faulted";
  return node.settled ? "ready" : "settling";
}

/** @type {Record<string, {label: string, test: (node: NodeSummary) => boolean}>} */
export const CLUSTER_STATES = {
  ready: { label: "Ready", test: (node) => node.cluster.status === "Ready" },
  "not-ready": { label: "NotReady", test: (node) => node.cluster.status !== "Ready" },
};

/** @type {typeof CLUSTER_STATES} */
export const MARKS = {
  cordoned: { label: "Cordoned", test: (node) => node.cluster.cordoned },
  tainted: { label: "Tainted", test: (node) => node.cluster.taints.length > 0 },
  upcoming: { label: "Fault to come", test: (node) => node.upcoming.length > 0 },
};

/**
 * kubectl's column.
 * @param {NodeSummary} node
 */
export function clusterStatus({ cluster }) {
  return cluster.status + (cluster.cordoned ? ",SchedulingDisabled" : "");
}

/**
 * The API has the state of the node whose turn comes last.
 * @param {FaultSummary} fault
 */
export function faultBadge(fault) {
  return badge(FAULT_STATES[fault.state === "pending" && fault.firstActiveAt ? "active" : fault.state]);
}

/** @param {FaultSummary} fault */
export function isUnderWay(fault) {
  return fault.state !== "recovered";
}

/** The faults that have not recovered, the newest first. */
export function faultsUnderWay() {
  return Object.values(fleet.faults).filter(isUnderWay).reverse();
}

/**
 * @param {boolean} isGood
 * @param {string} good
 * @param {string} bad
 */
export function verdict(isGood, good, bad) {
  return badge(isGood ? { label: good, sign: "✓", tone: "good" } : { label: bad, sign: "✕", tone: "bad" });
}
