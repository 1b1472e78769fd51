import { existsSync, statSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { systemTable } from "../../os/identity.js";
import { call, failedWith, unreachable } from "./client.js";
import { listOccupants, type Occupant, occupantOf } from "./occupants.js";
import type { PaneRecord } from "./pane-record.js";

const WITNESSES = 4;
const STALLED_MS = 200;
const RETRY_MS = 15;
const MAX_RETRIES = 200;

export type Whereabouts =
  { fate: "alive"; paneId: string } | { fate: "pane-closed" | "mux-dead" | "unknown" };

/** What a new pane records of its server. */
export type Life = Pick<PaneRecord, "server" | "stamp" | "witnesses">;

interface Sighting {
  record: PaneRecord;
  /** The id under which the pane was last seen. The id is valid only for the server with this `stamp`. */
  paneId: string;
  stamp: string;
}

/**
 * Finds our panes on the server behind one socket path.
 *
 * A "life" of a server lasts until a restart, and herdr has no id for it. The socket file is new after a restart, but
 * also after a live hand-off to a new server process. The panes' processes tell the two cases apart: they all outlive a
 * hand-off, and none is in a pane after a restart. So a process that is seen in a pane under both socket files is a
 * "witness" that the life is the same.
 */
export class HerdrServer {
  private readonly processes = systemTable();
  private readonly sightings = new Map<string, Sighting>();
  private readonly pidsByStamp = new Map<string, Set<number>>();
  private readonly lives = new Map<string, Life>();

  constructor(readonly socket: string) {}

  /** Names the present socket file. The inode alone would not do, since inodes are reused at once. */
  stamp(): string {
    try {
      const { ino, mtimeNs } = statSync(this.socket, { bigint: true });
      return `${ino.toString(36)}-${mtimeNs.toString(36)}`;
    } catch (error) {
      throw unreachable(this.socket, error);
    }
  }

  remember(record: PaneRecord): Sighting {
    const sighting = this.sightings.get(record.view) ?? { record, paneId: record.id, stamp: record.stamp };
    this.sightings.set(record.view, sighting);
    return sighting;
  }

  async life(signal: AbortSignal): Promise<Life> {
    const stamp = this.stamp();
    const known = this.lives.get(stamp);
    if (known) return known;
    const earlier = [...this.sightings.values()].map(({ record }) => record);
    const occupants = await this.survey(stamp, signal, earlier.length > 0 ? undefined : WITNESSES);
    const life = this.lives.get(stamp) ?? {
      stamp,
      server: earlier.find((record) => this.isSameLife(record, stamp))?.server ?? `herdr-${stamp}`,
      witnesses: occupants
        .slice(0, WITNESSES)
        .map(({ pid }) => pid)
        .join(),
    };
    this.lives.set(stamp, life);
    return life;
  }

  /**
   * The pane's last known id, although the pane may have closed since. herdr is asked only if its socket file has
   * changed.
   */
  async lastKnownId(record: PaneRecord, signal: AbortSignal): Promise<string | null> {
    const { paneId, stamp } = this.remember(record);
    if (stamp === this.stamp()) return paneId;
    const found = await this.locate(record, signal);
    return found.fate === "alive" ? found.paneId : null;
  }

  /**
   * Like `locate`, but it asks herdr nothing while the view runs and the socket file is the same. Ids are not reused
   * until the socket file changes. Closing one pane can stall the server, and a question about the next pane would wait
   * behind that.
   */
  async locateQuickly(record: PaneRecord, signal: AbortSignal): Promise<Whereabouts> {
    const { paneId, stamp } = this.remember(record);
    const viewRuns = this.processes.argv(record.pid).at(-1) === record.view;
    if (viewRuns && existsSync(this.socket) && stamp === this.stamp()) {
      return { fate: "alive", paneId };
    }
    return this.locate(record, signal);
  }

  /** Throws as `locate` does. */
  async fateOf(record: PaneRecord, signal: AbortSignal): Promise<Whereabouts["fate"]> {
    const answered = new AbortController();
    const located = this.locate(record, signal).then(({ fate }) => fate);
    const stalled = pause(STALLED_MS, undefined, { signal: answered.signal }).then(async () =>
      (await this.isBusyClosing(record, signal)) ? ("pane-closed" as const) : located,
    );
    return Promise.race([located, stalled.catch(() => located)]).finally(() => answered.abort());
  }

  /**
   * Closing a pane can stall every call but `ping` for most of a second. A server that is stopping answers
   * `ping` too, but it would have refused the other call at once.
   */
  private async isBusyClosing(record: PaneRecord, signal: AbortSignal): Promise<boolean> {
    if (this.processes.get(record.pid)) return false;
    await call(this.socket, "ping", {}, signal);
    return this.isSameLife(record, this.stamp());
  }

  /** Finds a pane. Throws if the server is slow or gives a malformed reply. */
  async locate(record: PaneRecord, signal: AbortSignal): Promise<Whereabouts> {
    for (let retries = 0; retries < MAX_RETRIES; retries++) {
      const found = await this.look(record, signal).catch((error: unknown): Whereabouts | null => {
        if (failedWith(error, "hung_up")) return null;
        if (!failedWith(error, "ECONNREFUSED", "ENOENT", "server_unavailable")) throw error;
        // For a moment, a hand-off looks just like the server's death. But a hand-off leaves the view running.
        return this.processes.get(record.pid) ? null : { fate: "mux-dead" };
      });
      if (found) return found;
      await pause(RETRY_MS, undefined, { signal });
    }
    return { fate: "unknown" };
  }

  /** Null when things are changing, and another look is needed. */
  private async look(record: PaneRecord, signal: AbortSignal): Promise<Whereabouts | null> {
    const sighting = this.remember(record);
    const stamp = this.stamp();
    // A moved pane answers to its old id, but only until a hand-off.
    const candidates =
      stamp === sighting.stamp
        ? [await occupantOf(this.socket, sighting.paneId, signal)]
        : await this.survey(stamp, signal);
    if (stamp !== this.stamp()) return null;
    const occupant = candidates.find((candidate) => candidate?.pid === record.pid);
    if (occupant?.argv === null && this.processes.get(record.pid)) return null;
    if (occupant?.argv?.at(-1) !== record.view) {
      return { fate: this.isSameLife(record, stamp) ? "pane-closed" : "mux-dead" };
    }
    Object.assign(sighting, { paneId: occupant.paneId, stamp });
    return { fate: "alive", paneId: occupant.paneId };
  }

  private async survey(stamp: string, signal: AbortSignal, limit?: number): Promise<Occupant[]> {
    const occupants = await listOccupants(this.socket, signal, limit);
    const pids = this.pidsByStamp.get(stamp) ?? new Set();
    for (const { pid } of occupants) pids.add(pid);
    if (stamp === this.stamp()) this.pidsByStamp.set(stamp, pids);
    return occupants;
  }

  private isSameLife(record: PaneRecord, stamp: string): boolean {
    const pids = this.pidsByStamp.get(stamp);
    return [...this.sightings.values()]
      .map((sighting) => sighting.record)
      .filter(({ server }) => server === record.server)
      .some(
        (peer) =>
          peer.stamp === stamp ||
          [peer.pid, ...peer.witnesses.split(",").map(Number)].some((pid) => pids?.has(pid)),
      );
  }
}
