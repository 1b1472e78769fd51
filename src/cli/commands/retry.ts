import { ownChildId } from "../../broker/own-child.js";
import { awaitChildren } from "../await-children.js";
import { chosenRun } from "../chosen-run.js";
import { type ForegroundOptions, followRun } from "../foreground.js";
import { type Invocation, report, warn } from "../invocation.js";
import { ownWorker } from "../own-worker.js";
import { warningLines } from "../render/warnings.js";
import { cancelOnSignals, ensureRunner } from "../supervise.js";

type Retry = Invocation<ForegroundOptions & { force?: boolean; dependants?: boolean }>;

/** A parent is part of the run, so it waits for its children, and not for the run's end. */
function followChildren(invocation: Retry, ids: string[]): Promise<number> | number {
  if (invocation.options.detach) return report(invocation, { children: ids.map((id) => ({ id })) });
  return awaitChildren(invocation, ownWorker(invocation), ids, (children) => ({ children }));
}

export default async function retry(invocation: Retry): Promise<number> {
  const { args, env, options } = invocation;
  const run = chosenRun(invocation, "change");
  const caller = { runDir: run.dir, token: env.PANEWARD_TOKEN ?? null };
  const children = await Promise.all(args.map((name) => ownChildId(caller, name)));
  const ids = [...new Set(args.map((typed, index) => children[index] ?? typed))];
  // The warning comes before the retry, since the changed file may also be why the retry is refused.
  const change = children.some(Boolean) ? null : await run.changedFile();
  for (const line of warningLines(change ? [change] : [])) warn(line);
  await run.retry(ids, options);
  if (children.some(Boolean)) return followChildren(invocation, ids);
  const cancelled = cancelOnSignals();
  await ensureRunner(run, options);
  return followRun(run, invocation, cancelled, true);
}
