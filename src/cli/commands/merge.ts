import { type MergedTask, mergeTask, tasksToMerge } from "../../api/merge.js";
import { PanewardError, type Problem } from "../../core/errors.js";
import { harmless, harmlessLine } from "../../core/plain-text.js";
import { commandFor } from "../../core/quote.js";
import { RunStore } from "../../journal/store.js";
import { EXIT, type Invocation, printJson, say, warn } from "../invocation.js";
import { describeMerged } from "../render/merged.js";
import { runWithTask } from "../run-with-task.js";
import { cancelOnSignals } from "../supervise.js";

type Merge = Invocation<{ into?: string; squash?: boolean; message?: string; force?: boolean }>;

export default async function merge(invocation: Merge): Promise<number> {
  const { args, env, options } = invocation;
  const named: { store: RunStore; taskId: string }[] = [];
  for (const typed of new Set(args)) {
    const { run, taskId } = await runWithTask(invocation, typed);
    const store = new RunStore(run.dir);
    for (const id of tasksToMerge(store, taskId, env, options.force ?? false))
      named.push({ store, taskId: id });
  }
  const signal = cancelOnSignals();
  process.once("SIGHUP", () => process.emit("SIGTERM"));
  const landed: MergedTask[] = [];
  const failed: { runId: string; taskId: string; error: Problem }[] = [];
  for (const { store, taskId } of named) {
    const hadEnded = store.state.finished !== null;
    try {
      signal.throwIfAborted();
      const merged = await mergeTask(store, taskId, env, { ...options, signal, outputFd: process.stderr.fd });
      landed.push(merged);
      say(invocation, harmlessLine(describeMerged(merged)));
      if (hadEnded && !store.state.finished)
        say(invocation, `The tasks that need it can run: ${commandFor(store, "resume")}`);
    } catch (error) {
      if (!signal.aborted && !(error instanceof PanewardError)) throw error;
      const problem = signal.aborted
        ? { code: "cancelled", message: "Interrupted.", remedy: "Give the command again." }
        : (error as PanewardError).toJSON();
      failed.push({ runId: store.runId, taskId, error: problem });
      warn(harmless(`paneward: ${taskId} has not landed. ${problem.message}\n  → ${problem.remedy}`));
    }
  }
  if (options.json) printJson({ landed, failed, ...(failed[0] && { error: failed[0].error }) });
  return failed.length === 0 ? EXIT.success : signal.aborted ? EXIT.cancelled : EXIT.failed;
}
