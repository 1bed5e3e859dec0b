// The ready games and transports, and the edits that put one into a scenario.
import { put, remove, valueAt } from "./json_text.ts";

export const transports: Record<string, object> = {
  KCP: { name: "KCP", type: "kcp", preset: "turbo", flush_on_send: true },
  Mercury: { name: "Mercury", type: "mercury", preset: "external", regular: false },
  ENet: { name: "ENet", type: "enet", flush_on_send: true },
  QUIC: { name: "QUIC", type: "quic" },
  TCP: { name: "TCP", type: "tcp" },
  UDP: { name: "UDP", type: "udp" },
};

interface Game {
  game?: { type: string; [key: string]: unknown };
  traffic?: { name: string; [key: string]: unknown }[];
  clients?: number;
  rank_by?: string;
}

const state = { name: "state", from: "server", rate: 30, size: 300, reliability: "unreliable" };
const byFreezes = "flows.state.freezes.per_minute";

export const games: Record<string, Game> = {
  "An action game": { traffic: [{ name: "input", rate: 30, size: 40 }, state], rank_by: byFreezes },
  "An online world, with a download": {
    traffic: [
      { name: "input", rate: 10, size: 40 },
      { ...state, rate: 20, freeze_after: "150ms" },
      { name: "map", from: "server", rate: 0.05, size: 300000, split: 1000 },
    ],
    rank_by: byFreezes,
  },
  "A shooter, with snapshots": { game: { type: "snapshots", rate: 30, full: 4000, change: 200, buffer: "100ms" } },
  "A strategy game, in lockstep": { game: { type: "lockstep", rate: 20, input_delay: 2 }, clients: 4 },
  "A fighting game, with rollback": {
    game: { type: "rollback", rate: 60, input_delay: 2 },
    rank_by: "game.rollbacks.deeper_than.3",
  },
};

export const firstScenario = `{
  // The controls edit this text, and you can too. Ctrl-Space lists the keys.
  "name": "My game",
  "duration": "30s",
  // One way, between a player and the server.
  "link": {"delay": {"min": "20ms", "max": "40ms"}, "loss": "5%"},
  "transports": [
    {"name": "KCP", "type": "kcp", "preset": "turbo", "flush_on_send": true},
    {"name": "ENet", "type": "enet", "flush_on_send": true},
    {"name": "TCP", "type": "tcp"}
  ],
  "traffic": [
    {"name": "input", "rate": 30, "size": 40},
    {"name": "state", "from": "server", "rate": 30, "size": 300, "reliability": "unreliable"}
  ],
  "rank_by": "${byFreezes}"
}
`;

/** The ready game that has the same kind and flows, if any. */
export function gameIn(text: string): string | undefined {
  const outline = ({ game, traffic }: Game): string => `${game?.type} ${traffic?.map(({ name }) => name)}`;
  const own = outline({ game: valueAt(text, ["game"]), traffic: valueAt(text, ["traffic"]) });
  return Object.entries(games).find(([, game]) => outline(game) === own)?.[0];
}

/** With them go the expectations, which were of what is replaced. */
function withoutSweepsOf(text: string, keys: RegExp): string {
  const swept = Object.keys(valueAt(text, ["sweep"]) ?? {});
  const gone = swept.filter((key) => keys.test(key));
  const paths = gone.length === swept.length ? [["sweep"]] : gone.map((key) => ["sweep", key]);
  return [...paths, ["expect"]].reduce(remove, text);
}

export function withGame(text: string, game: Game): string {
  const hasGroups = Array.isArray(valueAt(text, ["clients"]));
  let changed = remove(withoutSweepsOf(text, /^(game|traffic)\b/i), ["tune"]);
  for (const key of ["game", "traffic", "rank_by", "clients"] as const) {
    if (key === "clients" && hasGroups) continue;
    changed = key in game ? put(changed, [key], game[key]) : remove(changed, [key]);
  }
  return changed;
}

/** Begins the note on a network that has come from logs, which goes when that does. */
export const fittedTo = "Squall fitted this network to ";

/** `network` has a `link`, or groups of `clients`. */
export function withNetwork(text: string, network: { link?: object; clients?: unknown }): string {
  let changed = withoutSweepsOf(text.replace(new RegExp(`// ${fittedTo}.*\\n *`), ""), /^(link|clients)\b/i);
  changed = network.link ? put(changed, ["link"], network.link) : remove(changed, ["link"]);
  if (Array.isArray(network.clients)) return put(changed, ["clients"], network.clients);
  const groups = valueAt<unknown>(text, ["clients"]);
  return Array.isArray(groups)
    ? groups.reduce((sofar, _, i) => remove(sofar, ["clients", i, "link"]), changed)
    : changed;
}

export function withoutTransport(text: string, place: number, name: string): string {
  const expectations = valueAt<unknown[]>(text, ["expect"]) ?? [];
  const isItsOwn = (i: number): boolean => valueAt(text, ["expect", i, "where", "transport"]) === name;
  const own = [...expectations.keys()].filter(isItsOwn).reverse();
  return [...own.map((i) => ["expect", i]), ["transports", place]].reduce(remove, text);
}
