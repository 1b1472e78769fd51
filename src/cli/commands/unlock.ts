import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";

export default async function unlock(invocation: Invocation): Promise<number> {
  const run = chosenRun(invocation, "change live");
  const wasLockedOut = await run.unlock();
  const line = wasLockedOut
    ? "The lockout is lifted: tasks get panes again."
    : "The surface was not locked out.";
  return report(invocation, { runId: run.id, wasLockedOut }, line);
}
