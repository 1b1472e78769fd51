import { randomUUID } from "node:crypto";
import { sha256 } from "../core/digest.js";
import { attemptEvent } from "../core/events/draft.js";
import type { AttemptKey } from "../core/events/index.js";
import { type FileLock, tryLock } from "../os/file-lock.js";
import { GRACE_MS, ProcessTree } from "../os/tree.js";
import { isSurfaceServer } from "../surface/servers.js";
import { endCommandOnly } from "./keep-children.js";
import { survivorsOf } from "./leftovers.js";
import type { KeeperParams, ViewRecord } from "./protocol.js";
import type { View, Views } from "./views.js";
import { Worker, type WorkerHost } from "./worker.js";

/** The attempts that a keeper has in its care. */
export class Workers {
  readonly #host: WorkerHost;
  readonly #views: Views;
  readonly #live = new Map<string, Worker>();
  /** For each task, the highest attempt that was started or stopped. No attempt up to that number is started again. */
  readonly #seen = new Map<string, number>();
  /** The lock that each task's attempt has claimed, until that attempt has ended. */
  readonly #locks = new Map<string, FileLock>();
  readonly #onChange: () => void;
  #sweeps = 0;

  constructor(host: Omit<WorkerHost, "onEnded">, views: Views, onChange: () => void) {
    this.#views = views;
    this.#onChange = onChange;
    this.#host = {
      ...host,
      onEnded: (worker) => {
        this.#live.delete(worker.spec.taskId);
        this.#unlock(worker.spec.taskId);
        onChange();
      },
    };
  }

  get busy(): boolean {
    return this.#live.size + this.#sweeps > 0;
  }

  all(): Worker[] {
    return [...this.#live.values()];
  }

  #unlock(taskId: string): void {
    this.#locks.get(taskId)?.release();
    this.#locks.delete(taskId);
  }

  claim(params: KeeperParams<"claim">): { claimed: boolean } {
    if (this.#hasSeen(params) || this.#locks.has(params.taskId)) return { claimed: true };
    const lock = tryLock(params.lockFile, "a");
    if (lock) this.#locks.set(params.taskId, lock);
    return { claimed: lock !== null };
  }

  ofTask(taskId: string): Worker | undefined {
    return this.#live.get(taskId);
  }

  at({ taskId, attempt }: AttemptKey): Worker | undefined {
    const worker = this.#live.get(taskId);
    return worker?.spec.attempt === attempt ? worker : undefined;
  }

  #hasSeen({ taskId, attempt }: AttemptKey): boolean {
    return attempt <= (this.#seen.get(taskId) ?? 0);
  }

  #freeView(record: ViewRecord): View | null {
    const view = this.#views.get(record.viewId);
    if (!view || view.viewer.shown) return null;
    view.record = record;
    return view;
  }

  start({ spec, view: record }: KeeperParams<"start">): { viewGone: boolean } {
    if (this.#hasSeen(spec)) return { viewGone: false };
    if (this.#live.has(spec.taskId)) throw new Error(`An earlier attempt of ${spec.taskId} is still alive.`);
    const view = record && this.#freeView(record);
    if (record && !view) return { viewGone: true };

    const token = randomUUID();
    this.#host.recorder.intent(attemptEvent(spec, "token.issued", { tokenHash: sha256(token) }), spec.once);
    this.#seen.set(spec.taskId, spec.attempt);
    const worker = new Worker(this.#host, spec);
    this.#live.set(spec.taskId, worker);
    const surface = record?.provider ?? "headless";
    const env = {
      ...spec.env,
      PANEWARD_TOKEN: token,
      PANEWARD_SURFACE: surface,
      ...(view?.term ? { TERM: view.term } : {}),
    };
    worker.start(env, view?.viewer ?? null, surface, this.#locks.get(spec.taskId));
    return { viewGone: false };
  }

  show(params: KeeperParams<"show">): { viewGone: boolean } {
    const worker = this.at(params);
    if (!worker?.running || worker.audience.hasPane) return { viewGone: false };
    const view = this.#freeView(params.view);
    if (view) worker.audience.join(view.viewer, true);
    return { viewGone: !view };
  }

  async stop(params: KeeperParams<"stop">): Promise<void> {
    this.at(params)?.stop(params.outcome, params.keepChildren, params.urgent ?? false);
    if (this.#hasSeen(params)) return;
    this.#seen.set(params.taskId, params.attempt);
    this.#unlock(params.taskId);
    this.#sweeps++;
    const { marker, leader, recent, keepChildren, graceMs = GRACE_MS } = params;
    const tree = new ProcessTree(
      this.#host.table,
      { marker, leader, trust: recent ? "watched" : "stale" },
      isSurfaceServer,
    );
    if (keepChildren && leader) await endCommandOnly(this.#host.table, leader, graceMs);
    const left = keepChildren ? [] : await tree.end(graceMs);
    this.#host.recorder.fact(
      attemptEvent(params, "worker.ended", { exitCode: null, exited: false, ...survivorsOf(left) }),
    );
    this.#sweeps--;
    this.#onChange();
  }
}
