import { setTimeout as pause } from "node:timers/promises";
import type { Problem } from "../core/errors.js";
import { attemptEvent } from "../core/events/draft.js";
import type { AttemptEventType, Draft, EventData } from "../core/events/index.js";
import { harmlessLine } from "../core/plain-text.js";
import { commandFor, type RunAddress } from "../core/quote.js";
import { describeLeftovers } from "../core/report/leftovers.js";
import type { Outcome, ProcessIdentity } from "../core/state.js";
import type { Environment } from "../core/team.js";
import { writeFailure } from "../journal/append.js";
import { attemptFile } from "../journal/layout.js";
import type { Children, Exit } from "../os/children.js";
import type { FileLock } from "../os/file-lock.js";
import { identify } from "../os/identity.js";
import { whoAwaitsKeys } from "../os/key-wait.js";
import type { ProcessInfo, ProcessTable } from "../os/table.js";
import { after } from "../os/timer.js";
import { GRACE_MS, ProcessTree } from "../os/tree.js";
import { isSurfaceServer } from "../surface/servers.js";
import { Audience } from "./audience.js";
import { Child } from "./child.js";
import { endCommandOnly } from "./keep-children.js";
import { KeyWatch } from "./key-watch.js";
import { leftoversAmong, survivorsOf } from "./leftovers.js";
import type { WorkerSpec } from "./protocol.js";
import type { Recorder } from "./recorder.js";
import { whyNotStarted, whyShellFailed } from "./start-failure.js";
import { bundledEmulator } from "./terminal/screen.js";
import { WorkerTerminal } from "./terminal/worker-terminal.js";
import { controlKey, holdsText } from "./terminal-codes.js";
import type { Viewer } from "./viewer.js";
import { WorkerClock } from "./worker-clock.js";
import { WorkerLogs } from "./worker-logs.js";

/** A worker that was hung up on has had the whole classify window already. */
const GRACE_AFTER_HANG_UP_MS = 250;
/** If a runner is there to close the classify window, the keeper waits this much longer before it closes the window. */
const RUNNER_SLACK_MS = 750;
/** A failure this soon after Ctrl-C counts as an interruption. */
const CTRL_C_MS = 5000;
const TYPING_REPORT_MS = 1000;
const HEADLESS_SIZE = { cols: 120, rows: 40 };
const [CTRL_C, CTRL_Z] = [controlKey("c"), controlKey("z")];

export interface WorkerHost extends RunAddress {
  recorder: Recorder;
  children: Children;
  table: ProcessTable;
  callerEnv(): Environment;
  hasRunner(): boolean;
  /** The run cannot go on until a person has made room on the disk. */
  onDiskFull(problem: Problem): void;
  onEnded(worker: Worker): void;
}

interface Live {
  child: Child;
  leader: ProcessIdentity;
  tree: ProcessTree;
  /** Adds to what the worker has printed. */
  print(bytes: Buffer): void;
}

/** One attempt in the keeper's care, from its start until its whole tree is gone. */
export class Worker {
  readonly spec: WorkerSpec;
  readonly audience: Audience;
  readonly clock: WorkerClock;
  readonly logs: WorkerLogs;
  readonly #host: WorkerHost;
  #live: Live | null = null;
  #keyWatch: KeyWatch | null = null;
  #isHeldBack = false;
  #phase: "running" | "hung-up" | "ending" = "running";
  #cancelWindow: (() => void) | undefined;
  #ctrlCAtMs = -Infinity;
  #typedAtMs = -Infinity;

  constructor(host: WorkerHost, spec: WorkerSpec) {
    this.#host = host;
    this.spec = spec;
    this.clock = new WorkerClock(spec.timeoutMs, () => this.#timeOut());
    this.logs = new WorkerLogs({
      onFull: (error) => this.#holdBack(error),
      onRoom: () => this.#holdBack(null),
      // Deferred, because this is called from within a read of the output, and ending the worker reads the output too.
      onLimit: (problem) => queueMicrotask(() => this.#fail(problem)),
    });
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

  /** While the disk is full, the worker's output is not read. The worker then waits, and no output is lost. */
  #holdBack(error: unknown): void {
    const held = error !== null;
    this.#live?.child.hold(held);
    if (held === this.#isHeldBack) return;
    this.#isHeldBack = held;
    const problem = held ? writeFailure(this.#host, error).toJSON() : null;
    this.#record("worker.blocked", {
      block: problem && { on: "disk", message: problem.message, remedy: problem.remedy },
    });
    if (problem) this.#host.onDiskFull(problem);
  }

  /** Agents are not watched: an agent's UI listens for keys all the time, and its hooks report when it is waiting. */
  #watchForKeys({ pid, pty }: Child): void {
    if (!pty || this.spec.isAgent) return;
    const terminal = { masterFd: pty.source.fd, path: pty.path };
    const remedy = commandFor(this.#host, "attach", this.spec.taskId);
    this.#keyWatch = new KeyWatch(
      () => (pty.source.open && !this.#isHeldBack ? whoAwaitsKeys(this.#host.table, pid, terminal) : null),
      (program) => {
        if (this.#isHeldBack) return;
        const message = `${harmlessLine(program ?? "")} is waiting for keys.`;
        this.#record("worker.blocked", { block: program === null ? null : { on: "keys", message, remedy } });
      },
    );
  }

  #fail(problem: Problem): void {
    if (!this.running) return;
    this.#record("worker.completed", { exitCode: null, error: { ...problem, needsPerson: true } });
    void this.#end("failed", null, false);
  }

  start(env: Environment, pane: Viewer | null, surface: string, lock: FileLock | undefined): void {
    const { spec, audience } = this;
    const { runDir, children, table } = this.#host;
    const log = this.logs.open(attemptFile(runDir, spec, "log"));
    const copy = spec.stdoutFile === null ? null : this.logs.open(spec.stdoutFile);
    if (pane || spec.tty) {
      audience.terminal = new WorkerTerminal({
        size: pane?.size ?? HEADLESS_SIZE,
        screenFile: attemptFile(runDir, spec, "screen"),
        createEmulator: bundledEmulator(this.#host.callerEnv()),
        pty: () => this.#live?.child.pty ?? null,
      });
    }
    const terminal = audience.terminal?.screen.size ?? null;
    const onOutput = (bytes: Buffer): void => {
      this.#keyWatch?.stir("output");
      log(bytes);
      audience.show(bytes);
    };
    const onStdout = (bytes: Buffer): void => {
      copy?.(bytes);
      onOutput(terminal ? Buffer.from(bytes.toString("latin1").replaceAll("\n", "\r\n"), "latin1") : bytes);
    };
    if (pane) audience.join(pane, true);
    try {
      const child = new Child(children, {
        spec,
        env,
        terminal,
        lockFd: lock?.fd,
        onOutput,
        onStdout,
        onExit: (exit) => this.#exited(exit),
      });
      const leader = identify(child.pid, table);
      this.#live = {
        child,
        leader,
        print: onOutput,
        tree: new ProcessTree(table, { marker: spec.marker, leader, trust: "started" }, isSurfaceServer),
      };
      this.#host.recorder.factSoon(attemptEvent(spec, "worker.started", { ...leader, surface }));
      this.clock.setRunning(true);
      this.#watchForKeys(child);
    } catch (error) {
      const problem = whyNotStarted(error, spec, env);
      onOutput(Buffer.from(`paneward: ${problem.message}\n`));
      this.#record("worker.completed", { exitCode: 127, signal: null, error: problem });
      void this.#end("failed to start", null, false);
    }
  }

  /** With `isUrgent`, a person has asked for the stop, so it does not wait for room on the disk. */
  stop(outcome: Outcome, keepChildren: boolean, isUrgent: boolean): void {
    if (isUrgent) this.logs.giveUp();
    void this.#end(outcome.replace("_", " "), null, keepChildren);
  }

  #noteKeys(bytes: Buffer): void {
    const nowMs = performance.now();
    const keys = bytes.toString("latin1");
    this.#keyWatch?.stir("keys");
    if (CTRL_C.test(keys)) this.#ctrlCAtMs = nowMs;
    if (CTRL_Z.test(keys)) this.#live?.child.pty?.continueSoon();
    if (!this.spec.isAgent || nowMs - this.#typedAtMs < TYPING_REPORT_MS || !holdsText(bytes)) return;
    this.#typedAtMs = nowMs;
    this.#record("agent.typed", { source: "keys" });
  }

  #exited(exit: Exit): void {
    if (this.#phase === "hung-up") {
      this.#live?.child.dismissLeader();
      void this.#awaitEmptyTree();
    }
    if (!this.running) return;
    const succeeded = exit.exitCode === 0;
    const afterCtrlC = performance.now() - this.#ctrlCAtMs;
    const byCtrlC = afterCtrlC < (exit.signal === "SIGINT" || exit.exitCode === 130 ? Infinity : CTRL_C_MS);
    const data = { ...exit, ...(byCtrlC && !succeeded ? { interrupted: true } : {}) };
    const completion = this.spec.isAgent
      ? []
      : [attemptEvent(this.spec, "worker.completed", { ...data, ...this.#whyFailed(exit) })];
    const words = succeeded
      ? this.spec.isAgent
        ? "exited"
        : "succeeded"
      : `failed: ${exit.signal ?? `exit ${exit.exitCode}`}`;
    void this.#end(words, data, succeeded && this.spec.keepChildren, completion);
  }

  #whyFailed({ exitCode }: Exit): Pick<EventData<"worker.completed">, "error"> {
    if (!exitCode) return {};
    this.#live?.child.drain();
    const error = whyShellFailed(exitCode, this.audience.recent.lastLine());
    return error ? { error } : {};
  }

  #timeOut(): void {
    if (!this.running || this.#live?.child.hasExited()) return;
    this.#record("worker.timed_out", {});
    void this.#end("timed out", null, false);
  }

  #stopWatching(): void {
    this.clock.setRunning(false);
    this.#keyWatch?.stop();
    this.audience.terminal?.file.keepPicture();
  }

  #hangUp(): void {
    if (!this.running || this.#live?.child.hasExited()) return;
    const continues = this.spec.onSurfaceLoss === "continue";
    this.#record("surface.hung_up", { continues });
    if (continues) return;
    this.#phase = "hung-up";
    this.#stopWatching();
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
    const graceMs = this.spec.graceMs ?? (this.#phase === "hung-up" ? GRACE_AFTER_HANG_UP_MS : GRACE_MS);
    if (this.running) this.#stopWatching();
    this.#phase = "ending";
    this.#cancelWindow?.();
    const live = this.#live;
    let left: ProcessInfo[] = [];
    let leftovers: string[] = [];
    // A quick task that leaves nothing behind ends in one write, which the runner takes in one step.
    if (live && !(live.tree.isYoung && live.tree.members().length === 0)) {
      this.#host.recorder.fact(...facts.splice(0));
      const { table } = this.#host;
      if (keepChildren) await endCommandOnly(table, live.leader, graceMs, () => live.child.hasExited());
      else {
        const worker = { pid: live.leader.pid, isAgent: this.spec.isAgent };
        // Leftovers are listed only if the worker exited or succeeded. Whoever stops a worker means to stop all of it.
        const note = (members: ProcessInfo[]): void => {
          if (exit || words === "succeeded") leftovers = leftoversAmong(members, worker, table);
        };
        left = await live.tree.end(graceMs, note);
      }
    }
    live?.child.close(keepChildren ? attemptFile(this.#host.runDir, this.spec, "log") : null);
    if (leftovers.length > 0) {
      const line = `[paneward: ${harmlessLine(describeLeftovers(leftovers))}]`;
      live?.print(Buffer.from(live.child.pty ? `\r\n${line}\r\n` : `\n${line}\n`));
    }
    const unwritten = this.logs.close();
    if (unwritten.length > 0) {
      // The end is recorded only once the logs are written. Otherwise the run might end too, and lose the output that a
      // full disk has not taken yet.
      this.#host.recorder.fact(...facts.splice(0));
      await Promise.all(unwritten);
    }
    this.audience.dismiss(words, words === "succeeded" || words === "exited");
    this.#host.onEnded(this);
    const { warning } = this.logs;
    const ending = {
      exitCode: null,
      ...exit,
      exited: exit !== null,
      ...(warning ? { warning } : {}),
      ...survivorsOf(left),
      ...(leftovers.length > 0 ? { leftovers } : {}),
    };
    this.#host.recorder.factSoon(...facts, attemptEvent(this.spec, "worker.ended", ending));
  }
}
