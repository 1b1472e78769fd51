import type { Run } from "../../api/run.js";
import { chosenRun } from "../chosen-run.js";
import { sumUp, withPlainProgress } from "../foreground.js";
import { EXIT, type Invocation } from "../invocation.js";
import { hasScreen } from "../terminal.js";

/** It stays when the run ends, since that is when logs are read and tasks retried. */
async function showUntilLeft(run: Run, { env }: Invocation): Promise<void> {
  const { Dashboard } = await import("../dashboard/dashboard.js");
  const signalled = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  const dashboard = new Dashboard(run, { env, ownsRun: false });
  await Promise.race([dashboard.left, signalled]).finally(() => dashboard.close());
}

export default async function watch(invocation: Invocation): Promise<number> {
  const run = chosenRun(invocation, "read live");
  if (hasScreen(invocation)) await showUntilLeft(run, invocation);
  else sumUp(run, invocation, await withPlainProgress(run, invocation, false, () => run.wait()));
  return EXIT.success;
}
