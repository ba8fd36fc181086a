// What a report holds of each run. Times are milliseconds since 1970.

export type Look = [tone: string, label: string] | null;

export interface Lane {
  group: string;
  name: string;
  states: [time: number, look: Look][];
  marks: number[];
}

export interface Fault {
  id: number;
  kind: string;
  targets: string[];
  from: number | null;
  ended: number | null;
  to: number | null;
}

export interface Finding {
  rule: string;
  says: string;
  message: string;
  objects: string[];
  time: number;
  faults: Fault[];
  lastWriter: string;
}

export interface Levels {
  allocatedGpus: number;
  allocatedMillicores: number;
  pendingPods: number;
  runningPods: number;
  restarts: number;
}

export interface Run {
  folder: string;
  fleet: string;
  kubernetes: string;
  from: number;
  to: number;
  isCut: boolean;
  damage: string[];
  verdict: { title: string; outcome: string; message: string } | null;
  findings: Finding[];
  notJudged: string[];
  faults: Fault[];
  figures: { last: Levels; peak: Levels; untilBound: number[]; untilRunning: number[] };
  charts: string[];
  lanes: Lane[];
  logs: string[];
}

export type Entry = [lane: number, time: number, kind: string, text: string];
