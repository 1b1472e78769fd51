import { setTimeout as pause } from "node:timers/promises";
import { codeOf, messageOf } from "../core/errors.js";
import { attemptEvent } from "../core/events/draft.js";
import type { AttemptEventType, Draft, EventData } from "../core/events/index.js";
import { LIMITS } from "../core/limits.js";
import type { Outcome, ProcessIdentity } from "../core/state.js";
import type { Environment } from "../core/team.js";
import { attemptFile } from "../journal/layout.js";
import { LogWriter } from "../journal/log-writer.js";
import { identify, isAlive } from "../os/identity.js";
import type { ProcessInfo, ProcessTable } from "../os/table.js";
import { after, Countdown } from "../os/timer.js";
import { ProcessTree } from "../os/tree.js";
import { Audience } from "./audience.js";
import { Child, type Exit } from "./child.js";
import { endCommandOnly } from "./keep-children.js";
import type { WorkerSpec } from "./protocol.js";
import type { Recorder } from "./recorder.js";
import type { Spawner } from "./spawner.js";
import { holdsCtrlC, holdsText } from "./terminal-codes.js";
import type { Viewer } from "./viewer.js";

export const GRACE_MS = 2000;
/** A worker that was hung up on has had the whole classify window already. */
const GRACE_AFTER_HANG_UP_MS = 250;
/** How much later than the window the keeper steps in, when a runner is there to close it. */
const RUNNER_SLACK_MS = 750;
/** A failure this soon after Ctrl-C is put down to it. */
const CTRL_C_MS = 5000;
const TYPING_REPORT_MS = 1000;
const HEADLESS_SIZE = { cols: 120, rows: 40 };

export interface WorkerHost {
  runDir: string;
  recorder: Recorder;
  spawner: Spawner;
  table: ProcessTable;
  hasRunner(): boolean;
  onEnded(worker: Worker): void;
}

export function survivorsOf(left: ProcessInfo[]): { survived?: true; warning?: string } {
  const names = left.map(({ pid, name }) => `${name} (${pid})`).join(", ");
  return left.length === 0
    ? {}
    : { survived: true, warning: `These processes could not be ended: ${names}.` };
}

/** One attempt in the keeper's care, from its start until its whole tree is gone. */
export class Worker {
  readonly spec: WorkerSpec;
  readonly audience: Audience;
  readonly #host: WorkerHost;
  readonly #logs: LogWriter[] = [];
  readonly #clock: Countdown | null;
  #live: { child: Child; leader: ProcessIdentity; tree: ProcessTree } | null = null;
  #phase: "running" | "hung-up" | "ending" = "running";
  #cancelWindow: (() => void) | undefined;
  #ctrlCAtMs = -Infinity;
  #typedAtMs = -Infinity;

  constructor(host: WorkerHost, spec: WorkerSpec) {
    this.#host = host;
    this.spec = spec;
    this.#clock = spec.timeoutMs === null ? null : new Countdown(spec.timeoutMs, () => this.#timeOut());
    this.audience = new Audience({
      pty: () => this.#live?.child.pty ?? null,
      onKeys: (bytes) => this.#noteKeys(bytes),
      onPaneLost: () => this.#hangUp(),
    });
  }

  get hasPty(): boolean {
    return Boolean(this.#live?.child.pty);
  }

  get running(): boolean {
    return this.#phase === "running";
  }

  #record<T extends AttemptEventType>(type: T, data: EventData<T>): void {
    this.#host.recorder.fact(attemptEvent(this.spec, type, data));
  }

  #logTo(path: string): (bytes: Buffer) => void {
    const log = new LogWriter(path, LIMITS.logBytes, () => this.#live?.child.hold(false));
    this.#logs.push(log);
    return (bytes) => log.write(bytes) || this.#live?.child.hold(true);
  }

  start(env: Environment, pane: Viewer | null, surface: string): void {
    const { spec, audience } = this;
    const { runDir, spawner, table } = this.#host;
    const log = this.#logTo(attemptFile(runDir, spec, "log"));
    const copy = spec.stdoutFile === null ? null : this.#logTo(spec.stdoutFile);
    const terminal = pane ? (pane.size ?? HEADLESS_SIZE) : spec.tty ? HEADLESS_SIZE : null;
    const onOutput = (bytes: Buffer): void => {
      log(bytes);
      audience.show(bytes);
    };
    const onStdout = (bytes: Buffer): void => {
      copy?.(bytes);
      onOutput(terminal ? Buffer.from(bytes.toString("latin1").replaceAll("\n", "\r\n"), "latin1") : bytes);
    };
    if (pane) audience.join(pane, true);
    try {
      const child = new Child(spawner, {
        spec,
        env,
        terminal,
        onOutput,
        onStdout,
        onExit: (exit) => this.#exited(exit),
      });
      const leader = identify(child.pid, table);
      this.#live = {
        child,
        leader,
        tree: new ProcessTree(table, { marker: spec.marker, leader, trust: "started" }),
      };
      this.#host.recorder.factSoon(attemptEvent(spec, "worker.started", { ...leader, surface }));
      this.#clock?.run();
    } catch (error) {
      const problem = { code: codeOf(error) ?? "start_failed", message: messageOf(error), remedy: "" };
      onOutput(Buffer.from(`paneward: ${problem.message}\n`));
      this.#record("worker.completed", { exitCode: 127, signal: null, error: problem });
      void this.#end("failed to start", null, false);
    }
  }

  setClock(paused: boolean): void {
    if (paused || !this.running) this.#clock?.pause();
    else this.#clock?.run();
  }

  stop(outcome: Outcome, keepChildren: boolean): void {
    void this.#end(outcome.replace("_", " "), null, keepChildren);
  }

  #noteKeys(bytes: Buffer): void {
    const nowMs = performance.now();
    if (holdsCtrlC(bytes)) this.#ctrlCAtMs = nowMs;
    if (!this.spec.isAgent || nowMs - this.#typedAtMs < TYPING_REPORT_MS || !holdsText(bytes)) return;
    this.#typedAtMs = nowMs;
    this.#record("agent.typed", { source: "keys" });
  }

  /** Whether it has exited by itself, although the news of that has not reached us yet. */
  #hasJustExited(): boolean {
    return this.#live !== null && !isAlive(this.#live.leader, this.#host.table);
  }

  #exited(exit: Exit): void {
    if (this.#phase === "hung-up") void this.#awaitEmptyTree();
    if (!this.running) return;
    const succeeded = exit.exitCode === 0;
    const afterCtrlC = performance.now() - this.#ctrlCAtMs;
    const byCtrlC = afterCtrlC < (exit.signal === "SIGINT" || exit.exitCode === 130 ? Infinity : CTRL_C_MS);
    const data = { ...exit, ...(byCtrlC && !succeeded ? { interrupted: true } : {}) };
    const completion = this.spec.isAgent
      ? []
      : [attemptEvent(this.spec, "worker.completed", { ...data, ...this.#notFound(exit) })];
    const words = succeeded
      ? this.spec.isAgent
        ? "exited"
        : "succeeded"
      : `failed: ${exit.signal ?? `exit ${exit.exitCode}`}`;
    void this.#end(words, data, succeeded && this.spec.keepChildren, completion);
  }

  /** A shell that cannot find a program exits 127, and only its last words name the program. */
  #notFound({ exitCode }: Exit): Pick<EventData<"worker.completed">, "error"> {
    if (exitCode !== 127) return {};
    this.#live?.child.drain();
    const program = /([^\s:]+): (?:command )?not found$/.exec(this.audience.screen.lastLine())?.[1];
    return program
      ? { error: { code: "program_missing", message: `The program "${program}" was not found.`, remedy: "" } }
      : {};
  }

  #timeOut(): void {
    if (!this.running || this.#hasJustExited()) return;
    this.#record("worker.timed_out", {});
    void this.#end("timed out", null, false);
  }

  #hangUp(): void {
    if (!this.running || this.#hasJustExited()) return;
    const continues = this.spec.onSurfaceLoss === "continue";
    this.#record("surface.hung_up", { continues });
    if (continues) return;
    this.#phase = "hung-up";
    this.#clock?.pause();
    this.#live?.tree.hangUp();
    const closeWindow = (): void => {
      this.#record("token.revoked", {});
      void this.#end("lost", null, false);
    };
    this.#cancelWindow = after(this.spec.classifyWindowMs, () => {
      if (this.#host.hasRunner()) this.#cancelWindow = after(RUNNER_SLACK_MS, closeWindow);
      else closeWindow();
    });
  }

  /** Once no process is left that could report completion, the window need not be waited out. */
  async #awaitEmptyTree(): Promise<void> {
    for (let pollMs = 2; this.#phase === "hung-up"; pollMs = Math.min(pollMs * 2, 50)) {
      if (this.#live?.tree.members().length) await pause(pollMs);
      else await this.#end("lost", null, false);
    }
  }

  /** `exit` is given when the worker ended by itself. */
  async #end(words: string, exit: Exit | null, keepChildren: boolean, facts: Draft[] = []): Promise<void> {
    if (this.#phase === "ending") return;
    const graceMs = this.#phase === "hung-up" ? GRACE_AFTER_HANG_UP_MS : GRACE_MS;
    this.#phase = "ending";
    this.#clock?.pause();
    this.#cancelWindow?.();
    const live = this.#live;
    let left: ProcessInfo[] = [];
    // A quick task that leaves nothing behind ends in one write, which the runner takes in one step.
    if (live && !(live.tree.isYoung && live.tree.members().length === 0)) {
      this.#host.recorder.fact(...facts.splice(0));
      if (keepChildren) await endCommandOnly(this.#host.table, live.leader, graceMs);
      else left = await live.tree.end(graceMs);
    }
    live?.child.close(keepChildren ? attemptFile(this.#host.runDir, this.spec, "log") : null);
    const unwritten = this.#logs.flatMap((log) => log.close() ?? []);
    if (unwritten.length > 0) {
      // Once the end is on record, the run may end too, and take with it what a full disk has not stored.
      this.#host.recorder.fact(...facts.splice(0));
      await Promise.all(unwritten);
    }
    this.audience.dismiss(words, words === "succeeded" || words === "exited");
    this.#host.onEnded(this);
    const ending = { exitCode: null, ...exit, exited: exit !== null, ...survivorsOf(left) };
    this.#host.recorder.factSoon(...facts, attemptEvent(this.spec, "worker.ended", ending));
  }
}
