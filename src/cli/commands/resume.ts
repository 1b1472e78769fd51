import { chosenRun } from "../chosen-run.js";
import { type ForegroundOptions, followRun } from "../foreground.js";
import { type Invocation, warn } from "../invocation.js";
import { cancelOnSignals, resumeRun } from "../supervise.js";

export default async function resume(invocation: Invocation<ForegroundOptions>): Promise<number> {
  const latest = chosenRun(invocation, "change");
  const run = latest.status().endedAt ? chosenRun(invocation, "change live") : latest;
  const cancelled = cancelOnSignals();
  // The run is sealed, because the program that kept it open for more tasks no longer drives it.
  if (run.status().status === "interrupted" && (await run.seal()))
    warn("paneward: the run was kept open for more tasks. It takes no more once these have ended.");
  await resumeRun(run, invocation.options);
  return followRun(run, invocation, cancelled, true);
}
