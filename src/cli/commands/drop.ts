import { type DroppedWorktree, dropWorktrees } from "../../api/drop.js";
import { harmlessLine } from "../../core/plain-text.js";
import { quoteCommand } from "../../core/quote.js";
import { RunStore } from "../../journal/store.js";
import { type Invocation, report } from "../invocation.js";
import { runWithTask } from "../run-with-task.js";

function linesFor({ runId, taskId, branch, discarded }: DroppedWorktree): string[] {
  const undo = discarded && quoteCommand(["git", "branch", branch, discarded.slice(0, 12)]);
  return [
    `Dropped the worktree of ${taskId} (run ${runId}) and its branch ${branch}.`,
    ...(undo ? [`  To get its work back: ${undo}`] : []),
  ].map(harmlessLine);
}

export default async function drop(invocation: Invocation<{ force?: boolean }>): Promise<number> {
  const named = [];
  for (const typed of new Set(invocation.args)) {
    const { run, taskId } = await runWithTask(invocation, typed);
    named.push({ store: new RunStore(run.dir), taskId });
  }
  const dropped = await dropWorktrees(named, invocation.options.force ?? false, invocation.env);
  return report(invocation, { dropped }, ...dropped.flatMap(linesFor));
}
