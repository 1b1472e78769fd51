import type { EventData } from "../events/index.js";
import type { stepEvents } from "../events/steps.js";
import type { Attempt, ProcessIdentity } from "../state.js";
import type { AttemptScope, Folders } from "./folder.js";

export type StepEnding = Omit<EventData<"step.ended">, "step" | "start">;

/** One start of a step that runs a process of its own. */
export interface StepRun {
  step: string;
  start: number;
  stage: { is: "running"; process: ProcessIdentity | null } | ({ is: "ended"; atMs: number } & StepEnding);
  /** The worktree has been read since the step ended. */
  collected?: true;
}

/**
 * Finds or creates the step's run. Any of the step's events creates it, so one damaged line cannot hide its processes.
 */
function runOf({ steps }: Attempt, { step, start }: EventData<"step.started">): StepRun {
  const known = steps.find((run) => run.step === step && run.start === start);
  const run: StepRun = known ?? { step, start, stage: { is: "running", process: null } };
  if (!known) steps.push(run);
  return run;
}

export const stepFolders: Folders<keyof typeof stepEvents, AttemptScope> = {
  "step.started": ({ attempt }, key) => void runOf(attempt, key),
  "step.spawned": ({ attempt }, { step, start, ...process }) => {
    const { stage } = runOf(attempt, { step, start });
    if (stage.is === "running") stage.process ??= process;
  },
  "step.ended": ({ attempt, atMs }, { step, start, ...ending }) => {
    const run = runOf(attempt, { step, start });
    if (run.stage.is === "running") run.stage = { is: "ended", atMs, ...ending };
  },
};
