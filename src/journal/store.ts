import { createEventParser, type Draft, type EventType, type RunEvent } from "../core/events/index.js";
import { applyEvent } from "../core/fold/index.js";
import { initialState, type RunSetup } from "../core/initial-state.js";
import { runStatus } from "../core/report/status.js";
import type { RunStatus } from "../core/report/types.js";
import type { Payload, RunState } from "../core/state.js";
import { isAlive } from "../os/identity.js";
import { appendEvents, writeFailure } from "./append.js";
import { FORMAT, journalFile } from "./layout.js";
import { lockHolder } from "./lock.js";
import { readPayload, spill } from "./payload.js";
import { newerFormat, readSetup, socketFolderOf } from "./setup.js";
import { loadSnapshot, saveSnapshot } from "./snapshot.js";
import { JournalTail } from "./tail.js";

/** These events are flushed to disk at once. Each stands for something that cannot be repeated or asked for again. */
const FSYNCED: readonly EventType[] = [
  "approval.claimed",
  "approval.executed",
  "approval.decided",
  "job.dispatching",
  "job.started",
  "run.finished",
];

const SNAPSHOT_EVERY_BYTES = 256 * 1024;

/** A run's folder, and the run's state as folded from its journal. */
export class RunStore {
  readonly runDir: string;
  readonly runId: string;
  readonly setup: RunSetup;
  readonly socketFolder: string;
  readonly state: RunState;
  /** Called for each event after it has changed the state. */
  onEvent: ((event: RunEvent) => void) | null = null;
  onSnapshotFailure: ((error: unknown) => void) | null = null;
  readonly #tail: JournalTail;
  readonly #parse: ReturnType<typeof createEventParser>;
  #snapshotDueAt: number;

  /** With `replay`, the whole journal is folded and the snapshot is ignored. Use that before acting on the state. */
  constructor(runDir: string, options: { replay?: boolean } = {}) {
    this.runDir = runDir;
    this.setup = readSetup(runDir);
    this.runId = this.setup.runId;
    this.socketFolder = socketFolderOf(runDir, this.setup);
    this.#parse = createEventParser(this.runId);
    const snapshot = options.replay ? null : loadSnapshot(runDir);
    this.state = snapshot?.state ?? initialState(this.setup, runDir);
    this.#tail = new JournalTail(journalFile(runDir), snapshot?.position);
    this.#snapshotDueAt = this.#tail.offset + SNAPSHOT_EVERY_BYTES;
    this.#fold((format) => {
      throw newerFormat(runDir, format);
    });
  }

  get journal(): string {
    return journalFile(this.runDir);
  }

  /** How many bytes of the journal have been folded into the state. */
  get offset(): number {
    return this.#tail.offset;
  }

  #fold(onNewer?: (format: number) => void): void {
    for (const record of this.#tail.read()) {
      if (typeof record.v === "number" && record.v > FORMAT) {
        if (record.runId === this.runId) onNewer?.(record.v);
        continue;
      }
      const event = this.#parse(record);
      if (!event) continue;
      applyEvent(this.state, event);
      this.onEvent?.(event);
    }
  }

  /** Folds in the events that were appended since the last call. Gives whether there were any. */
  sync(): boolean {
    const before = this.offset;
    this.#fold();
    return this.offset !== before;
  }

  /** Appends events and reads them back, so that the state always follows the order of events in the file. */
  append(drafts: readonly Draft[]): void {
    if (drafts.length === 0) return;
    let events: Draft[];
    try {
      events = drafts.map((draft) => spill(this.runDir, draft));
    } catch (error) {
      throw writeFailure(this, error);
    }
    appendEvents(this, events, { fsync: drafts.some(({ type }) => FSYNCED.includes(type)) });
    this.sync();
  }

  /**
   * Unless forced, a snapshot waits until the journal has grown by at least the last snapshot's size.
   * That keeps the cost linear in a large run.
   */
  saveSnapshot(force: boolean): void {
    if (!force && this.offset < this.#snapshotDueAt) return;
    let bytes = 0;
    try {
      bytes = saveSnapshot(this.runDir, this.state, this.offset);
    } catch (error) {
      // A snapshot only saves time, so a full or read-only disk need not stop a caller that only reads.
      this.onSnapshotFailure?.(error);
    }
    this.#snapshotDueAt = this.offset + Math.max(SNAPSHOT_EVERY_BYTES, bytes);
  }

  readonly read = (payload: Payload): string => readPayload(this.runDir, payload);

  status({ withTasks = true } = {}): RunStatus {
    // Check the lock before reading the journal. A runner that has released the lock has written all its events.
    const runner = lockHolder(this.runDir, "runner");
    this.sync();
    return runStatus(withTasks ? this.state : { ...this.state, tasks: new Map() }, {
      nowMs: Date.now(),
      name: this.setup.team.name,
      runDir: this.runDir,
      startedAt: this.setup.createdAt,
      runnerPid: runner?.pid ?? null,
      keeperAlive: isAlive(this.state.keeper),
      read: this.read,
    });
  }
}
