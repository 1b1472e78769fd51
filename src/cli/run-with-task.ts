import { openRun } from "../api/open-run.js";
import type { Run } from "../api/run.js";
import { chosenRun } from "./chosen-run.js";
import type { Invocation } from "./invocation.js";
import { meantTask } from "./meant-task.js";

/**
 * Opens the run that `--run` names. Without `--run`, opens a worker's own run if that has the task, and otherwise the
 * latest run that has the task.
 */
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
