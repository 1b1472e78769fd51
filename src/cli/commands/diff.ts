import { withWorktrees, workOf } from "../../api/task-diff.js";
import { harmlessLine } from "../../core/plain-text.js";
import { RunStore } from "../../journal/store.js";
import { changedFiles, showDiff } from "../../workspace/diff.js";
import { EXIT, type Invocation, pour, report, warn } from "../invocation.js";
import { runWithTask } from "../run-with-task.js";

type Diff = Invocation<{ stat?: boolean }>;

async function show({ env, options }: Diff, store: RunStore, taskId: string): Promise<boolean> {
  const work = await workOf(store, taskId, env);
  if ((await changedFiles(work, env)).length > 0) return showDiff(work, options.stat ? ["--stat"] : [], env);
  warn(harmlessLine(`${taskId} has changed nothing.`));
  return true;
}

export default async function diff(invocation: Diff): Promise<number> {
  const { args, options } = invocation;
  const { run, taskId } = await runWithTask(invocation, args[0] ?? "");
  const store = new RunStore(run.dir);
  const ids = withWorktrees(store, taskId);
  const isGroup = ids[0] !== taskId;
  if (options.json) {
    const tasks = [];
    for (const id of ids) tasks.push(await run.diff(id, { stat: options.stat }));
    return report(invocation, (!isGroup && tasks[0]) || { runId: run.id, group: taskId, tasks });
  }
  // Ctrl-C is for the pager. The shell must not get the terminal back before the pager has exited.
  if (process.stdout.isTTY) process.on("SIGINT", () => {});
  for (const id of ids) {
    if (isGroup) await pour(`[paneward: ${harmlessLine(id)}]\n`);
    if (!(await show(invocation, store, id))) return EXIT.failed;
  }
  return EXIT.success;
}
