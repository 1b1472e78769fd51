import { existsSync, readFileSync, rmSync } from "node:fs";
import type { Problem } from "../core/errors.js";
import { attemptEvent } from "../core/events/draft.js";
import type { Draft, StepKey } from "../core/events/index.js";
import type { StepEnding } from "../core/fold/steps.js";
import { LIMITS } from "../core/limits.js";
import type { RunAddress } from "../core/quote.js";
import { isDiskFull, writeFailure } from "../journal/append.js";
import { stepFile } from "../journal/layout.js";
import { LogWriter } from "../journal/log-writer.js";
import type { Children, Exit } from "../os/children.js";
import { writeWhole } from "../os/files.js";
import { identify } from "../os/identity.js";
import { withMarker } from "../os/marks.js";
import type { ProcessTable } from "../os/table.js";
import { after } from "../os/timer.js";
import { GRACE_MS, ProcessTree, type TreeRoots } from "../os/tree.js";
import { isSurfaceServer } from "../surface/servers.js";
import { parseObject } from "../wire/lines.js";
import { Child } from "./child.js";
import { survivorsOf } from "./leftovers.js";
import { EXIT_NO_ROOM, type KeeperParams, type StepSpec } from "./protocol.js";
import { whyNotStarted } from "./start-failure.js";

const ROOM_POLL_MS = 500;

export interface StepHost extends RunAddress {
  children: Children;
  table: ProcessTable;
  /** Records a start. Throws if the event cannot be recorded, and then nothing is started. */
  intent(event: Draft): void;
  fact(event: Draft): void;
  onDiskFull(problem: Problem): void;
  onIdle(): void;
}

type Ending = Omit<StepEnding, "warning">;

function endingOf({ exitCode, signal }: Exit, { problemFile }: StepSpec, log: string): Ending {
  if (exitCode === 0) return { outcome: "succeeded" };
  const { code, message, remedy } =
    (existsSync(problemFile) && parseObject(readFileSync(problemFile, "utf8"))) || {};
  const told = [code, message, remedy].every((text) => typeof text === "string");
  const untold = {
    code: "step_failed",
    message: `It ended with ${signal ?? `exit code ${exitCode}`}. See ${log}`,
    remedy: "",
  };
  return {
    outcome: "failed",
    exitCode,
    signal,
    error: told ? ({ code, message, remedy } as Problem) : untold,
  };
}

/** The steps beside the work. Each start has its own key and process tree, and is run at most once. */
export class Steps {
  readonly #host: StepHost;
  /** For each start, by its marker: a function that stops it, or null once it is ending or over. */
  readonly #known = new Map<string, (() => void) | null>();
  #live = 0;

  constructor(host: StepHost) {
    this.#host = host;
  }

  get busy(): boolean {
    return this.#live > 0;
  }

  see({ marker, order, graceMs = GRACE_MS, ...key }: KeeperParams<"step">): void {
    if (this.#known.has(marker)) {
      if ("stop" in order && order.stop) this.#known.get(marker)?.();
      return;
    }
    if ("spec" in order)
      this.#host.intent(attemptEvent(key, "step.started", { step: key.step, start: key.start }));
    this.#known.set(marker, null);
    this.#live++;
    const ending =
      "spec" in order
        ? this.#run(key, marker, order.spec, graceMs)
        : this.#end({ marker, leader: order.leader, trust: "stale" }, graceMs, { outcome: "lost" });
    void ending.then((data) => {
      this.#host.fact(attemptEvent(key, "step.ended", { step: key.step, start: key.start, ...data }));
      this.#live--;
      this.#host.onIdle();
    });
  }

  async #end(roots: TreeRoots, graceMs: number, ending: Ending): Promise<StepEnding> {
    this.#known.set(roots.marker, null);
    const { warning } = survivorsOf(
      await new ProcessTree(this.#host.table, roots, isSurfaceServer).end(graceMs),
    );
    return { ...ending, warning };
  }

  /** Stops the run for as long as the disk is full, and then calls `onRoom`. Gives a function that ends the wait. */
  #awaitRoom(scratchFile: string, onRoom: () => void): () => void {
    const look = (): void => {
      try {
        writeWhole(scratchFile, "{}");
        onRoom();
      } catch (error) {
        if (isDiskFull(error)) this.#host.onDiskFull(writeFailure(this.#host, error).toJSON());
        else onRoom();
      }
    };
    const timer = setInterval(look, ROOM_POLL_MS);
    return () => clearInterval(timer);
  }

  async #run(key: StepKey, marker: string, spec: StepSpec, graceMs: number): Promise<StepEnding> {
    const { runDir, children, table, fact } = this.#host;
    const logFile = stepFile(runDir, key, "log");
    const log = new LogWriter(logFile, LIMITS.logBytes, () => {});
    // A step's output is not worth a wait for room on the disk.
    const onOutput = (bytes: Buffer): unknown => log.write(bytes) || log.discard();
    let settle: (ending: Ending) => void = () => {};
    const settled = new Promise<Ending>((resolve) => {
      settle = resolve;
    });
    /** Ends the timeout, or the wait for room that takes its place. It is unset once the step has its ending. */
    let cancelTimer: (() => void) | undefined;
    const onExit = (exit: Exit): void => {
      if (spec.isOwn && exit.exitCode === EXIT_NO_ROOM && cancelTimer) {
        cancelTimer();
        cancelTimer = this.#awaitRoom(spec.problemFile, () => settle({ outcome: "lost" }));
      } else settle(endingOf(exit, spec, logFile));
    };
    let child: Child;
    try {
      rmSync(spec.problemFile, { force: true });
      const env = withMarker(spec.env, marker);
      child = new Child(children, {
        spec: { ...spec, marker },
        env,
        terminal: null,
        onOutput,
        onStdout: onOutput,
        onExit,
      });
    } catch (error) {
      return { outcome: "failed", error: whyNotStarted(error, spec, spec.env) };
    }
    const leader = identify(child.pid, table);
    fact(attemptEvent(key, "step.spawned", { step: key.step, start: key.start, ...leader }));
    this.#known.set(marker, () => settle({ outcome: "cancelled" }));
    cancelTimer =
      spec.timeoutMs === null ? () => {} : after(spec.timeoutMs, () => settle({ outcome: "timed_out" }));
    const ending = await settled;
    cancelTimer();
    cancelTimer = undefined;
    const ended = await this.#end({ marker, leader, trust: "watched" }, graceMs, ending);
    child.close(null);
    log.close();
    return ended;
  }
}
