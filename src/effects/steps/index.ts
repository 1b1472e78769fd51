import { mkdirSync } from "node:fs";
import type { Effect } from "../../core/decide/decision.js";
import { brokenInvariant, messageOf, PanewardError } from "../../core/errors.js";
import { attemptEvent } from "../../core/events/draft.js";
import type { Draft } from "../../core/events/index.js";
import { isFatal } from "../../journal/append.js";
import { stepFile, taskFolder } from "../../journal/layout.js";
import { markerOf } from "../../journal/setup.js";
import type { KeeperParams } from "../../keeper/protocol.js";
import { Steps } from "../../keeper/steps.js";
import { Children } from "../../os/children.js";
import { systemTable } from "../../os/identity.js";
import type { RunnerContext, Subject } from "../context.js";
import { requireSoundWorkplace } from "../follow-up.js";
import { check } from "./check.js";
import type { StepCommand } from "./command.js";
import { land, mend } from "./land.js";
import { prepare } from "./prepare.js";
import { ready } from "./ready.js";
import { setup } from "./setup.js";

type StepEffect = Extract<Effect, { type: "step" }>;

const COMMANDS: Record<string, StepCommand> = { prepare, setup, ready, check, land, mend };

/** Has the keeper run the steps beside the work. */
export class StepEffects {
  readonly #context: RunnerContext;
  /** Runs steps in this process if the keeper is too old to know steps, as in format 1's first release. */
  #own: Steps | undefined;

  constructor(context: RunnerContext) {
    this.#context = context;
  }

  #ownSteps(): Steps {
    const { store, record, warn } = this.#context;
    const intent = (event: Draft): void => record([event]);
    const fact = (event: Draft): void => {
      try {
        intent(event);
      } catch (error) {
        warn("A step could not be recorded.", error);
      }
    };
    this.#own ??= new Steps({
      runDir: store.runDir,
      runId: store.runId,
      children: new Children(),
      table: systemTable(),
      intent,
      fact,
      onDiskFull: (problem) => warn("A step waits for room on the disk.", problem),
      onIdle() {},
    });
    return this.#own;
  }

  #orderFor({ stop, ...key }: StepEffect, subject: Subject): KeeperParams<"step">["order"] {
    const { runDir } = this.#context.store;
    const begun = subject.attempt.steps.find(({ step, start }) => step === key.step && start === key.start);
    if (begun) return { leader: begun.stage.is === "running" ? begun.stage.process : null, stop };
    const command = COMMANDS[key.step];
    if (!command) throw brokenInvariant(`There is no command for the step "${key.step}"`);
    // These verify the worktree themselves.
    if (![prepare, land, mend].includes(command)) requireSoundWorkplace(this.#context, subject.spec);
    mkdirSync(taskFolder(runDir, key.taskId), { recursive: true, mode: 0o700 });
    const problemFile = stepFile(runDir, key, "problem.json");
    const isOwn = [prepare, setup, land, mend].includes(command);
    return { spec: { ...command(this.#context, subject, problemFile), problemFile, isOwn } };
  }

  async perform(effect: StepEffect, subject: Subject): Promise<void> {
    const { store, keeper } = this.#context;
    const { taskId, attempt, step, start } = effect;
    const key = { taskId, attempt, step, start };
    // A sweep starts nothing, and ends what the attempt's worker has left running.
    const isSweep = step === "sweep";
    let order: KeeperParams<"step">["order"];
    try {
      order = isSweep ? { leader: subject.attempt.process, stop: true } : this.#orderFor(effect, subject);
    } catch (error) {
      if (isFatal(error)) throw error;
      const { code, message, remedy } =
        error instanceof PanewardError
          ? error
          : { code: "start_failed", message: messageOf(error), remedy: "" };
      const ending = { step, start, outcome: "failed" as const, error: { code, message, remedy } };
      return this.#context.record([attemptEvent(key, "step.ended", ending)]);
    }
    const marker = markerOf(store.socketFolder, isSweep ? { taskId, attempt } : key);
    const params = { ...key, marker, order, graceMs: subject.spec.graceMs };
    if ((await keeper().callIfKnown("step", params)) === null && !subject.signal.aborted)
      this.#ownSteps().see(params);
  }
}
