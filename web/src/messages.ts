// What sim/web/requests.cpp is asked, and what it gives.
export type Files = Record<string, string | Uint8Array>;

/** Which sweep point, group and transport are shown, by their places. */
export interface Showing {
  point?: number;
  group?: number;
  transport?: number;
}

export interface Dial {
  kind: "loss" | "delay" | "jitter" | "rate" | "buffer" | "turns" | "frames";
  key: string;
  name: string;
  value: number;
}

export interface Outline {
  /** In messages, or their equal in other work. */
  work: number;
  runs: number;
  point: number;
  group: number;
  points: string[];
  groups: string[];
  transports: string[];
  dials: Dial[];
  command: string;
}

export interface Outcome {
  result: string;
  /** The settings that each finding in `figures` advises. */
  advised: string[][];
  verdict: string;
  figures: string;
  charts: string;
  scenario: string;
}

export interface Remedy {
  label: string;
  settings: string[];
}

export interface Advice {
  markup: string;
  charts: string;
  remedies: Remedy[];
}

/** In seconds, as `View` in sim/engine/game/view.hpp. */
export type View = [at: number, shows: number, playsUntil: number, knows: number, framesRolledBack: number];

export interface Incident {
  from: number;
  to: number;
  /** Those rolled back; 0 for a freeze. */
  frames: number;
  cause: string;
}

export interface Scene {
  transport: string;
  flow: string;
  length: number;
  views: View[];
  incidents: Incident[];
}

export interface PatchStep {
  op: "add" | "remove" | "replace";
  path: string;
  value?: unknown;
}

export type Edit = { dial: string; value: number } | { settings: string[] };

export interface Asks {
  outline: [Showing, Outline];
  edit: [Showing & Edit, { patch: PatchStep[] }];
  run: [{ runs?: number }, Outcome];
  scenes: [Showing, { scenes: Scene[] }];
  explain: [Showing, Advice];
  tune: [Showing, Advice];
  kind: [{ file: string }, { kind: "log" | "scenario" | "result" | "other" }];
  fit: [{ logs: string[]; flags: Record<string, string> }, { scenario: string; text: string }];
  result: [{ results: string[] }, Outcome];
  page: [{ results: string[] }, { page: string }];
  compare: [object, { summary: string; markup: string }];
}

export type ToWorker = { module: WebAssembly.Module } | { request: object; files: Files };
export type FromWorker = { share: number } | { reply: string } | { crash: string };
