import { openRun } from "../api/open-run.js";
import type { Run } from "../api/run.js";
import { chosenRun } from "./chosen-run.js";
import type { Invocation } from "./invocation.js";
import { meantTask } from "./meant-task.js";

/** The run that `--run` names; else a worker's own, if it has the task; else the latest run that has it. */
export async function runWithTask(
  invocation: Invocation,
  typed: string,
): Promise<{ run: Run; taskId: string }> {
  const { cwd, env, options } = invocation;
  const taskId = env.PANEWARD_TOKEN
    ? await meantTask(invocation, chosenRun(invocation, "read"), typed)
    : typed;
  return { run: openRun({ cwd, env, stateDir: options.stateDir, runId: options.run, taskId }), taskId };
}
