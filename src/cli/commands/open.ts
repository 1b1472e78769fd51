import { hasEnded, requireTask } from "../../core/select.js";
import { RunStore } from "../../journal/store.js";
import type { Invocation } from "../invocation.js";
import { runWithTask } from "../run-with-task.js";
import { requireTerminal, talkTo } from "../talk/session.js";

export default async function open(
  invocation: Invocation<{ detach?: boolean; ui?: boolean }>,
): Promise<number> {
  const { detach, ui } = invocation.options;
  const { run, taskId } = await runWithTask(invocation, invocation.args[0] ?? "");
  if (!detach) requireTerminal(invocation, "open");
  if (ui || hasEnded(requireTask(new RunStore(run.dir).state, taskId))) await run.open(taskId, { move: ui });
  return talkTo(run, taskId, invocation);
}
