import type { Run } from "../../api/run.js";
import { harmlessLine } from "../../core/plain-text.js";
import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";
import { statusWords } from "../render/style.js";

function statusOf(run: Run, taskId: string): string {
  return run.status().tasks.find(({ id }) => id === taskId)?.status ?? "cancelled";
}

async function untilStopped(run: Run, taskId: string): Promise<void> {
  const isLive = (): boolean => ["queued", "running", "waiting"].includes(statusOf(run, taskId));
  const events = run.events({ onlyNew: true });
  if (!isLive() || run.status().status !== "running") return;
  for await (const event of events) if ("taskId" in event && event.taskId === taskId && !isLive()) return;
}

/** Returns once the processes are gone, so that a script can rely on that. */
export default async function cancel(invocation: Invocation): Promise<number> {
  const [taskId] = invocation.args;
  const run = chosenRun(invocation, "change");
  await run.cancel(taskId);
  await (taskId === undefined ? run.wait() : untilStopped(run, taskId));
  const status = run.status();
  const [subject, state] =
    taskId === undefined ? [`Run ${run.id}`, status.status] : [`Task ${taskId}`, statusOf(run, taskId)];
  return report(invocation, status, `${harmlessLine(subject)}: ${statusWords(state)}.`);
}
