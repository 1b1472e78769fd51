import { mkdirSync } from "node:fs";
import type { Effect } from "../../core/decide/decision.js";
import { brokenInvariant } from "../../core/errors.js";
import type { Draft } from "../../core/events/index.js";
import { stepFile, taskFolder } from "../../journal/layout.js";
import { markerOf } from "../../journal/setup.js";
import type { KeeperParams } from "../../keeper/protocol.js";
import { Steps } from "../../keeper/steps.js";
import { Children } from "../../os/children.js";
import { systemTable } from "../../os/identity.js";
import type { RunnerContext, Subject } from "../context.js";
import { requireSoundWorkplace } from "../follow-up.js";
import type { StepCommand } from "./command.js";
import { prepare } from "./prepare.js";
import { setup } from "./setup.js";

type StepEffect = Extract<Effect, { type: "step" }>;

const COMMANDS: Record<string, StepCommand> = { prepare, setup };

/** Has the keeper run the steps beside the work. */
export class StepEffects {
  readonly #context: RunnerContext;
  /** Stands in for a keeper of format 1's first release, which knows no steps. */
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
      children: new Children(),
      table: systemTable(),
      intent,
      fact,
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
    if (command !== prepare) requireSoundWorkplace(this.#context, subject.spec);
    mkdirSync(taskFolder(runDir, key.taskId), { recursive: true, mode: 0o700 });
    const problemFile = stepFile(runDir, key, "problem.json");
    return { spec: { ...command(this.#context, subject, problemFile), problemFile } };
  }

  async perform(effect: StepEffect, subject: Subject): Promise<void> {
    const { store, keeper } = this.#context;
    const { taskId, attempt, step, start } = effect;
    const key = { taskId, attempt, step, start };
    const params = {
      ...key,
      marker: markerOf(store.socketFolder, key),
      order: this.#orderFor(effect, subject),
    };
    if ((await keeper().callIfKnown("step", params)) === null && !subject.signal.aborted)
      this.#ownSteps().see(params);
  }
}
