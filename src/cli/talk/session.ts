import type { Run } from "../../api/run.js";
import { refusal, usageError } from "../../core/errors.js";
import { harmlessLine } from "../../core/plain-text.js";
import { commandFor } from "../../core/quote.js";
import { attemptsSinceReopening, isUntouched } from "../../core/reopening.js";
import { statusWords } from "../../core/report/facts.js";
import { hasEnded } from "../../core/select.js";
import { isHeard, verdictOf } from "../../core/stage.js";
import type { Task } from "../../core/state.js";
import { EXIT, type Invocation, printJson, say } from "../invocation.js";
import { hasScreen } from "../terminal.js";
import { converse } from "./converse.js";
import { TaskWatch } from "./task-watch.js";

const EXIT_CODES: Partial<Record<Task["phase"], number>> = {
  succeeded: EXIT.success,
  needs_attention: EXIT.needsPerson,
  cancelled: EXIT.cancelled,
};

export function requireTerminal(invocation: Invocation, command: string): void {
  if (hasScreen({ ...invocation, options: {} })) return;
  const remedy = `Run it in a terminal, or add --detach and join the agent later with paneward open.`;
  throw usageError(
    "no_terminal",
    `paneward ${command} shows an agent's own UI, and there is no terminal here.`,
    remedy,
  );
}

/** Throws if a reopened task's agent failed before it got to work. The task then keeps its earlier state. */
export function requireReopened(task: Task): void {
  const failure = isUntouched(task) && verdictOf(attemptsSinceReopening(task).at(-1))?.failure;
  if (!failure) return;
  const { code, message, remedy } = failure;
  throw refusal(
    code,
    `${message} Task ${task.plan.id} stands as it did.`,
    remedy || "Mend that, and try again.",
  );
}

/** Says how a task has ended, and gives the exit code. */
export function reportEnding(run: Run, invocation: Invocation, { store, task }: TaskWatch): number {
  const { id } = task.plan;
  const status = run.status().tasks.find((other) => other.id === id);
  const next = task.error
    ? `${task.error.message} ${task.error.remedy}`
    : task.worktree && !status?.landed
      ? `To see its work: ${commandFor(store, "diff", id)}. To land it: ${commandFor(store, "merge", id)}`
      : `To go on with it: ${commandFor(store, "open", id)}`;
  say(invocation, harmlessLine(`${id} ${statusWords(status?.status ?? "failed")}. ${next}`));
  if (invocation.options.json) printJson({ runId: run.id, ...status });
  return EXIT_CODES[task.phase] ?? EXIT.failed;
}

/** Gives this terminal to a task's agent, or with `--detach` only waits until that has started. */
export async function talkTo(
  run: Run,
  taskId: string,
  invocation: Invocation<{ detach?: boolean }>,
): Promise<number> {
  const watch = new TaskWatch(run, taskId);
  const { task, store } = watch;
  try {
    if (invocation.options.detach) await watch.until(() => hasEnded(task) || hasStarted(watch));
    else await converse(run, invocation, watch);
  } finally {
    watch.close();
  }
  if (hasEnded(task)) {
    requireReopened(task);
    const exitCode = reportEnding(run, invocation, watch);
    return isUntouched(task) ? EXIT.success : exitCode;
  }
  say(invocation, harmlessLine(`${taskId} goes on. To join it: ${commandFor(store, "open", taskId)}`));
  if (invocation.options.json)
    printJson({ runId: run.id, ...run.status().tasks.find(({ id }) => id === taskId) });
  return EXIT.success;
}

function hasStarted({ store, task }: TaskWatch): boolean {
  const attempt = task.attempts.at(-1);
  if (task.phase === "queued") return Boolean(store.state.index.blockers.get(task)?.unmet);
  return Boolean(attempt?.block || (attempt?.process && isHeard(attempt)));
}
