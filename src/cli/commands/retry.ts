import { chosenRun } from "../chosen-run.js";
import { type ForegroundOptions, followRun } from "../foreground.js";
import type { Invocation } from "../invocation.js";
import { cancelOnSignals, ensureRunner } from "../supervise.js";

export default async function retry(
  invocation: Invocation<ForegroundOptions & { force?: boolean; dependants?: boolean }>,
): Promise<number> {
  const run = chosenRun(invocation, "change");
  await run.retry(invocation.args, invocation.options);
  const cancelled = cancelOnSignals();
  await ensureRunner(run, invocation.options);
  return followRun(run, invocation, cancelled, true);
}
