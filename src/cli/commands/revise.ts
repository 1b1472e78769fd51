import { requireTask } from "../../core/select.js";
import { RunStore } from "../../journal/store.js";
import { type ForegroundOptions, followRun } from "../foreground.js";
import type { Invocation } from "../invocation.js";
import { runWithTask } from "../run-with-task.js";
import { cancelOnSignals, ensureRunner } from "../supervise.js";
import { requireReopened } from "../talk/session.js";

export default async function revise(
  invocation: Invocation<ForegroundOptions & { dependants?: boolean }>,
): Promise<number> {
  const [typed = "", ...words] = invocation.args;
  const { run, taskId } = await runWithTask(invocation, typed);
  await run.revise(taskId, words.join(" "), invocation.options);
  const cancelled = cancelOnSignals();
  await ensureRunner(run, invocation.options);
  const check = (): void => requireReopened(requireTask(new RunStore(run.dir).state, taskId));
  return followRun(run, invocation, cancelled, true, check);
}
