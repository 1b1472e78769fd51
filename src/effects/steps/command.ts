import type { StepSpec } from "../../keeper/protocol.js";
import type { RunnerContext, Subject } from "../context.js";

/** Says what a kind of step runs. `problemFile` is where that program may say why it has failed. */
export type StepCommand = (
  context: RunnerContext,
  subject: Subject,
  problemFile: string,
) => Omit<StepSpec, "problemFile">;
