import type { StepSpec } from "../../keeper/protocol.js";
import type { Setting } from "../agent-effects.js";
import type { RunnerContext, Subject } from "../context.js";

export interface StepContext extends RunnerContext {
  settingOf(subject: Subject): Setting;
}

/** Says what a kind of step runs. `problemFile` is where that program may say why it has failed. */
export type StepCommand = (
  context: StepContext,
  subject: Subject,
  problemFile: string,
) => Omit<StepSpec, "problemFile">;
