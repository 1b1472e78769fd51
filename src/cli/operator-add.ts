import { untilGone } from "../api/presence.js";
import type { Run } from "../api/run.js";
import { TaskEndings } from "../api/task-endings.js";
import { codeOf, messageOf, refusal } from "../core/errors.js";
import { commandFor } from "../core/quote.js";
import { requireTask } from "../core/select.js";
import { RunStore } from "../journal/store.js";
import type { TaskInput } from "../team/input.js";
import { addressOf } from "./run-address.js";

/**
 * Adds a task, and refuses an id that exists. A resumed worker may repeat an id harmlessly. A person who repeats an id
 * means new work, which must not be dropped silently.
 */
export async function addNewTask(run: Run, id: string, task: TaskInput): Promise<void> {
  const created = await run.add(id, task).catch((error: unknown) => {
    if (codeOf(error) !== "run_ended") throw error;
    throw refusal("run_ended", messageOf(error), "Start a new run with: paneward exec COMMAND");
  });
  if (created) return;
  const remedy = `Choose another id, or run that task again with: ${commandFor(addressOf(run), "retry", id)}`;
  throw refusal("task_exists", `Run ${run.id} already has a task ${id}.`, remedy);
}

/** Waits for a task's end, and refuses if the runner goes first. Gives the task's id as the run has it. */
export async function untilEnded(run: Run, id: string): Promise<string> {
  const store = new RunStore(run.dir);
  const task = requireTask(store.state, id);
  const endings = new TaskEndings(store);
  const over = new AbortController();
  const stop = (error: unknown): void => endings.stop(error);
  untilGone(store, ["runner"], over.signal)
    .then(() => {
      store.sync();
      stop(refusal("no_runner", `Run ${run.id} has lost its runner.`, commandFor(store, "resume")));
    })
    .catch(stop);
  await endings.of(task).finally(() => {
    over.abort();
    stop(null);
  });
  return task.plan.id;
}
