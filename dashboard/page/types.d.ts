// What the page reads of the API's answers. /openapi.json describes every field.

export interface Fleet {
  name: string;
  version: string;
  kubernetes: string;
  shard?: string;
}

export interface Overview {
  nodes: Record<string, NodeSummary>;
  faults: Record<string, FaultSummary>;
  problems: string[];
}

export interface NodeSummary {
  name: string;
  pool: string;
  shard?: string;
  adopted: boolean;
  faults: number[];
  upcoming: number[];
  cluster: { status: string; cordoned: boolean; taints: string[]; pods: number };
  power: "on" | "off" | "booting" | "shutting-down";
  kubeletRunning: boolean;
  ready: boolean;
  settled: boolean;
  bootId: string;
  problem?: string;
  labels: Record<string, string>;
  deviceUse?: { total: number; used: number; free: number; unhealthy: number };
}

export interface NodeDetail {
  problem: string | null;
  boundPods: PodRow[];
  resources: Record<"name" | "capacity" | "allocatable" | "requested", string>[];
  devices: {
    resource: string;
    id: string;
    healthy: boolean;
    removed: boolean;
    pod: string | null;
    containers: string[];
  }[];
  draDevices: { driver: string; name: string; healthy: boolean; awaitedBy: string[] }[];
  claims: { namespace: string; name: string; prepared: boolean; pods: string[]; devices: string[] }[];
  volumes: { name: string; driver: string; state: string; pods: string[]; problem: string | null }[];
  plugins: Plugin[];
  calls: Call[];
  callCounts: Record<string, number>;
}

export type PodRow = Record<
  "namespace" | "name" | "node" | "ready" | "status" | "restarts" | "age" | "ip" | "reason" | "message",
  string
>;

export interface PodPage {
  items: PodRow[];
  total: number;
  next?: string;
  problem: string | null;
}

export interface Findings {
  items: { rule: string; says: string; message: string; objects: string[]; time: number }[];
  total: number;
  unjudged: string[];
  isCurrent: boolean;
  problem: string | null;
}

export interface Plugin {
  type: "DevicePlugin" | "DRAPlugin" | "CSIPlugin";
  name: string | null;
  source: string;
  registered: boolean;
  connected: boolean;
  apiVersion: string | null;
  restarts: number;
}

export interface Call {
  sequence: number;
  time: string;
  rpc: string;
  plugin: string | null;
  request: unknown;
  response: unknown;
  error: string | null;
  durationSeconds: number;
  open: boolean;
}

export type FaultState = "pending" | "active" | "recovering" | "recovered";

export interface Times {
  activeAt?: string;
  endedAt?: string;
  recoveredAt?: string;
}

export interface FaultSummary extends Times {
  id: number;
  kind: string;
  state: FaultState;
  request: Record<string, unknown>;
  createdAt: string;
  firstActiveAt?: string;
  firstTargets: string[];
  counts: Partial<Record<FaultState, number>>;
  error?: string;
}

export interface FaultDetail {
  nodes: string[];
  seed?: string;
  progress: ({ target: string; state: FaultState; error?: string } & Times)[];
}

export interface Entry {
  seq: number;
  time: string;
  kind: string;
  node?: string;
  pod?: string;
  fault?: number;
  message: string;
}

export interface JournalPage {
  items: Entry[];
  next: number;
}

export interface Schema {
  type?: string | string[];
  description?: string;
  enum?: (string | null)[];
  anyOf?: Schema[];
  items?: Schema;
  required?: string[];
  properties?: Record<string, Schema>;
  oneOf?: { $ref: string }[];
}

// The page's own types.

export interface Request {
  method: "GET" | "POST" | "DELETE";
  path: string;
  /** JSON. */
  body?: string;
}

export interface View {
  title: string;
  element: HTMLElement;
  /** Draws the present. Of the nodes, only those named have changed. */
  update(nodes: string[]): void;
  /** Fetches what the overview does not hold. `anew` voids its place in the journal, as a restart does. */
  load?(anew: boolean): Promise<void>;
}

export type Child = Node | string | number | false | null | undefined | Child[];
