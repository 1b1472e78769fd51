import { setTimeout as pause } from "node:timers/promises";
import type { ProcessIdentity } from "../core/state.js";
import { isAlive, signalQuietly } from "./identity.js";
import { isMarkOf, isPart } from "./marks.js";
import type { ProcessInfo, ProcessTable } from "./table.js";

/** Pids cannot wrap round in this time. So every process of a younger tree has a pid given out since the tree began. */
const YOUNG_MS = 500;
const GIVE_UP_AFTER_KILL_MS = 20_000;
const LONGEST_POLL_MS = 50;
/** Where the system cannot prove that a scan missed nothing, this many scans in a row must find nothing. */
const UNPROVEN_LOOKS = 3;
/** The time from SIGTERM to SIGKILL. */
export const GRACE_MS = 2000;

export interface TreeRoots {
  marker: string;
  leader: ProcessIdentity | null;
  /**
   * How far the leader's pid can be trusted. `started`: this process has just started the leader. `watched`: a keeper
   * watched the leader until a moment ago. `stale`: the pid may since have named somebody else's session.
   */
  trust: "started" | "watched" | "stale";
}

/**
 * Picks the processes to leave out of a tree, along with their sessions and descendants. The tree's leader is never
 * left out.
 */
export type Spares = (info: ProcessInfo, table: ProcessTable) => boolean;

/** A process's session, whatever carries its marker, and all their descendants. */
export class ProcessTree {
  readonly #table: ProcessTable;
  readonly #roots: TreeRoots;
  readonly #spares: Spares;
  readonly #bornMs = performance.now();
  /** The start time of each member ever seen, by pid. A process stays a member after its parent has died. */
  readonly #known = new Map<number, string>();
  /** The sessions that belonged wholly to this tree at the last scan. */
  #sessions = new Set<number>();

  constructor(table: ProcessTable, roots: TreeRoots, spares: Spares) {
    this.#table = table;
    this.#roots = roots;
    this.#spares = spares;
    if (roots.leader?.boot === table.boot()) this.#known.set(roots.leader.pid, roots.leader.startTime);
  }

  /** A young tree's members are found among the latest pids. An older tree needs a scan of every process. */
  get isYoung(): boolean {
    return this.#roots.trust === "started" && performance.now() - this.#bornMs < YOUNG_MS;
  }

  #isKnown({ pid, startTime }: ProcessInfo): boolean {
    return this.#known.get(pid) === startTime;
  }

  /** Checks each process for the marker as soon as it is seen, since a process that has exited shows no marker. */
  #look(): {
    all: ProcessInfo[];
    members: Map<number, ProcessInfo>;
    sessions: Set<number>;
    isWhole: boolean;
  } {
    const { leader, marker } = this.#roots;
    const [all, members, sessions] = [[] as ProcessInfo[], new Map<number, ProcessInfo>(), new Set<number>()];
    // Where start times are numbers, processes that are older than the tree can be skipped.
    const firstStart = leader?.boot === this.#table.boot() ? Number(leader.startTime) : 0;
    const isWhole = this.#table.visit(leader && this.isYoung ? leader.pid : null, (info) => {
      if (info.pid === process.pid) return;
      all.push(info);
      if (Number(info.startTime) < firstStart) return;
      const limit = this.#table.lockLimit(info.pid);
      const isMarked = limit !== null && isMarkOf(marker, limit);
      if (isMarked || this.#isKnown(info) || this.#table.carries(info.pid, marker))
        members.set(info.pid, info);
      // Only a descendant can have the mark in its limit, and its session was begun within the tree. So the whole
      // session belongs to the tree.
      if (isMarked && !isPart(marker)) sessions.add(info.session);
    });
    return { all, members, sessions, isWhole };
  }

  members(): ProcessInfo[] {
    for (let looks = 1; ; looks++) {
      const { all, members, sessions, isWhole } = this.#look();
      const found = this.#complete(all, members, sessions);
      if (found.length > 0 || isWhole || looks === UNPROVEN_LOOKS) return found;
    }
  }

  /** Adds the members' sessions and descendants, and takes away what is spared. */
  #complete(all: ProcessInfo[], members: Map<number, ProcessInfo>, sessions: Set<number>): ProcessInfo[] {
    const { leader, trust } = this.#roots;
    const pidReused = all.some((info) => info.pid === leader?.pid && !this.#isKnown(info));
    if (leader?.boot === this.#table.boot() && trust !== "stale" && !pidReused) sessions.add(leader.pid);
    // A session that began outside this container has no number here.
    sessions.delete(0);
    for (let size = -1; size !== members.size; ) {
      size = members.size;
      for (const { session } of members.values()) {
        if (members.has(session) || session === leader?.pid) sessions.add(session);
      }
      for (const info of all)
        if (sessions.has(info.session) || members.has(info.parent)) members.set(info.pid, info);
    }

    const spared = new Set(
      [...members.values()]
        .filter((info) => info.pid !== leader?.pid && this.#spares(info, this.#table))
        .map(({ pid }) => pid),
    );
    for (const pid of spared) {
      members.delete(pid);
      for (const info of members.values())
        if (info.parent === pid || info.session === pid) spared.add(info.pid);
    }
    for (const { pid, startTime } of members.values()) this.#known.set(pid, startTime);
    this.#sessions = sessions;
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

  /** Sends SIGTERM, and SIGKILL after the grace period. Returns the processes that could not be ended. */
  async end(graceMs: number, onFound?: (members: ProcessInfo[]) => void): Promise<ProcessInfo[]> {
    const first = this.members();
    if (first.length === 0) return first;
    onFound?.(first);
    // A process that keeps forking and exiting can outrun a signal to its pid, but not a signal to its group.
    const targetsOf = ({ pid, group, session }: ProcessInfo): number[] =>
      this.#sessions.has(session) && group > 1 ? [-group, pid] : [pid];
    const looks = [first];
    return endAll(() => looks.pop() ?? this.members(), graceMs, targetsOf);
  }
}

async function endAll<T extends { pid: number }>(
  look: () => T[],
  graceMs: number,
  targetsOf: (member: T) => number[] = ({ pid }) => [pid],
): Promise<T[]> {
  const killAtMs = performance.now() + graceMs;

  for (let pollMs = 1; ; pollMs = Math.min(pollMs * 2, LONGEST_POLL_MS)) {
    const alive = look();
    const overdueMs = performance.now() - killAtMs;
    if (alive.length === 0 || overdueMs > GIVE_UP_AFTER_KILL_MS) return alive;
    // Only the processes found at first get SIGTERM. Later processes may be doing the clean-up for those.
    if (overdueMs >= 0) for (const target of alive.flatMap(targetsOf)) signalQuietly(target, "SIGKILL");
    else if (pollMs === 1)
      for (const { pid } of alive)
        for (const signal of ["SIGTERM", "SIGCONT"] as const) signalQuietly(pid, signal);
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
