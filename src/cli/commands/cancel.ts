import { cancelWork } from "../../api/cancel.js";
import type { Run } from "../../api/run.js";
import { harmlessLine } from "../../core/plain-text.js";
import { statusWords } from "../../core/report/facts.js";
import type { RunStatus, TaskStatus } from "../../core/report/types.js";
import { RunStore } from "../../journal/store.js";
import { chosenRun } from "../chosen-run.js";
import { type Invocation, report, warn } from "../invocation.js";

import { meantTask } from "../meant-task.js";

const ENDINGS = /^task\.(succeeded|failed|cancelled|skipped|needs_attention)$/;

const isLive = ({ status }: TaskStatus): boolean => ["queued", "running", "waiting"].includes(status);

/** A task or a group's tasks, and their descendants. A child always comes after its parent. */
function familyOf({ tasks }: RunStatus, taskId: string): TaskStatus[] {
  const ids = new Set<string | null | undefined>([taskId, taskId.normalize("NFC")]);
  return tasks.filter(
    ({ id, parent, group }) => [id, parent, group].some((name) => ids.has(name)) && ids.add(id),
  );
}

async function untilStopped(run: Run, taskId: string): Promise<void> {
  const events = run.events({ onlyNew: true });
  const status = run.status();
  const live = new Set(familyOf(status, taskId).flatMap((task) => (isLive(task) ? task.id : [])));
  if (live.size === 0 || status.status !== "running") return;
  for await (const event of events) {
    if ("taskId" in event && ENDINGS.test(event.type)) live.delete(event.taskId);
    if (live.size === 0 && !familyOf(run.status(), taskId).some(isLive)) return;
  }
}

/**
 * Returns only once the processes are gone, so that a script can rely on it. Reports anything that could not be
 * stopped.
 */
export default async function cancel(invocation: Invocation): Promise<number> {
  const [typed] = invocation.args;
  const run = chosenRun(invocation, "change live");
  const taskId = typed && (await meantTask(invocation, run, typed));
  const unsettled = await cancelWork(new RunStore(run.dir), invocation.env, taskId ?? null);
  if (unsettled !== null) {
    warn(harmlessLine(`paneward: ${unsettled}`));
    return report(invocation, run.status());
  }

  await (taskId === undefined ? run.wait() : untilStopped(run, taskId));
  const status = run.status();
  const tasks = taskId === undefined ? status.tasks : familyOf(status, taskId);
  const named = status.groups.find(({ id }) => id === taskId) ?? tasks[0];
  const [subject, state] =
    taskId === undefined ? [`Run ${run.id}`, status.status] : [`Task ${taskId}`, named?.status];
  const warnings = tasks.flatMap(({ id, attempts }) => {
    const warning = attempts.at(-1)?.warning;
    return warning ? [`${id}: ${warning}`] : [];
  });
  const lines = [`${subject}: ${statusWords(state ?? "cancelled")}.`, ...warnings];
  return report(invocation, status, lines.map(harmlessLine).join("\n"));
}
