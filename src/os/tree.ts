import { setTimeout as pause } from "node:timers/promises";
import type { ProcessIdentity } from "../core/state.js";
import { isAlive, signalQuietly } from "./identity.js";
import type { ProcessInfo, ProcessTable } from "./table.js";

/** Pids cannot go all the way round in this time, so a young tree is among the pids given out since. */
const YOUNG_MS = 500;
const GIVE_UP_AFTER_KILL_MS = 20_000;
const LONGEST_POLL_MS = 50;

export interface TreeRoots {
  marker: string;
  leader: ProcessIdentity | null;
  /**
   * `started` by us just now; `watched` by a keeper until a moment ago; or `stale`, in which case the
   * leader's pid may since have named somebody else's session.
   */
  trust: "started" | "watched" | "stale";
}

/** An attempt's processes: its session, their descendants, and whatever carries its marker. */
export class ProcessTree {
  readonly #table: ProcessTable;
  readonly #roots: TreeRoots;
  readonly #bornMs = performance.now();
  /** The start time of each member ever seen: it stays one after its parent has died. */
  readonly #known = new Map<number, string>();

  constructor(table: ProcessTable, roots: TreeRoots) {
    this.#table = table;
    this.#roots = roots;
    if (roots.leader?.boot === table.boot()) this.#known.set(roots.leader.pid, roots.leader.startTime);
  }

  /** A young tree's members are found at a glance, and any other's by a look at every process. */
  get isYoung(): boolean {
    return this.#roots.trust === "started" && performance.now() - this.#bornMs < YOUNG_MS;
  }

  #candidates(): ProcessInfo[] {
    const { leader } = this.#roots;
    return (leader && this.isYoung ? this.#table.since(leader.pid) : null) ?? this.#table.all();
  }

  /** People and other runs may have moved into a multiplexer that a worker started. */
  #isMultiplexerServer({ pid, name, parent, session, foregroundGroup }: ProcessInfo): boolean {
    if (pid === this.#roots.leader?.pid) return false;
    if (name === "herdr") return this.#table.argv(pid).slice(1, 4).includes("server") && session === pid;
    return name === "tmux: server" || (/^tmux:?$/.test(name) && parent === 1 && foregroundGroup === null);
  }

  members(): ProcessInfo[] {
    const { leader, marker, trust } = this.#roots;
    const all = this.#candidates().filter(({ pid }) => pid !== process.pid);
    const isKnown = (info: ProcessInfo): boolean => this.#known.get(info.pid) === info.startTime;
    // Our other children lead sessions of other attempts, so their environment need not be read.
    const others = new Set(
      all.filter((info) => info.parent === process.pid && !isKnown(info)).map(({ pid }) => pid),
    );
    const sessions = new Set<number>();
    const pidReused = all.some((info) => info.pid === leader?.pid && !isKnown(info));
    if (leader?.boot === this.#table.boot() && trust !== "stale" && !pidReused) sessions.add(leader.pid);

    const members = new Map<number, ProcessInfo>();
    for (const info of all) {
      if (others.has(info.session) || info.session === 0) continue;
      if (isKnown(info) || this.#table.carries(info.pid, marker)) members.set(info.pid, info);
    }
    for (let size = -1; size !== members.size; ) {
      size = members.size;
      for (const { session } of members.values()) {
        if (members.has(session) || session === leader?.pid) sessions.add(session);
      }
      for (const info of all)
        if (sessions.has(info.session) || members.has(info.parent)) members.set(info.pid, info);
    }

    const spared = new Set(
      [...members.values()].filter((info) => this.#isMultiplexerServer(info)).map(({ pid }) => pid),
    );
    for (const pid of spared) {
      members.delete(pid);
      for (const info of members.values())
        if (info.parent === pid || info.session === pid) spared.add(info.pid);
    }
    for (const { pid, startTime } of members.values()) this.#known.set(pid, startTime);
    return [...members.values()];
  }

  /** Signals as a closing terminal would: the leader's group, and the group in the foreground. */
  hangUp(): void {
    const leader = this.members().find(({ pid }) => pid === this.#roots.leader?.pid);
    for (const group of new Set([leader?.pid, leader?.foregroundGroup])) {
      if (!group) continue;
      signalQuietly(-group, "SIGHUP");
      signalQuietly(-group, "SIGCONT");
    }
  }

  /** Sends SIGTERM, and SIGKILL after the grace. Gives the processes that nothing could end. */
  end(graceMs: number): Promise<ProcessInfo[]> {
    return endAll(() => this.members(), graceMs);
  }
}

async function endAll<T extends { pid: number }>(look: () => T[], graceMs: number): Promise<T[]> {
  const killAtMs = performance.now() + graceMs;
  const warned = new Set<number>();
  for (let pollMs = 1; ; pollMs = Math.min(pollMs * 2, LONGEST_POLL_MS)) {
    const alive = look();
    const overdueMs = performance.now() - killAtMs;
    if (alive.length === 0 || overdueMs > GIVE_UP_AFTER_KILL_MS) return alive;
    // Only those that were there at first get the warning: later ones may be their clean-up.
    const first = warned.size === 0;
    for (const { pid } of alive) {
      if (overdueMs >= 0) signalQuietly(pid, "SIGKILL");
      else if (first) for (const signal of ["SIGTERM", "SIGCONT"] as const) signalQuietly(pid, signal);
      warned.add(pid);
    }
    await pause(pollMs);
  }
}

/** Ends one process and nothing else, if it is still the one that `identity` names. */
export async function endProcess(
  table: ProcessTable,
  identity: ProcessIdentity,
  graceMs: number,
): Promise<void> {
  await endAll(() => (isAlive(identity, table) ? [identity] : []), graceMs);
}
