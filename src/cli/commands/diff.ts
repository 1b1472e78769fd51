import { workOf } from "../../api/task-diff.js";
import { harmlessLine } from "../../core/plain-text.js";
import { RunStore } from "../../journal/store.js";
import { changedFiles, showDiff } from "../../workspace/diff.js";
import { EXIT, type Invocation, report, warn } from "../invocation.js";
import { runWithTask } from "../run-with-task.js";

export default async function diff(invocation: Invocation<{ stat?: boolean }>): Promise<number> {
  const { args, env, options } = invocation;
  const { run, taskId } = await runWithTask(invocation, args[0] ?? "");
  if (options.json) return report(invocation, await run.diff(taskId, { stat: options.stat }));
  const work = await workOf(new RunStore(run.dir), taskId, env);
  if ((await changedFiles(work, env)).length === 0) {
    warn(harmlessLine(`${taskId} has changed nothing.`));
    return EXIT.success;
  }
  // Ctrl-C is the pager's, and the shell must not get the terminal back before that has left.
  if (process.stdout.isTTY) process.on("SIGINT", () => {});
  return (await showDiff(work, options.stat ? ["--stat"] : [], env)) ? EXIT.success : EXIT.failed;
}
