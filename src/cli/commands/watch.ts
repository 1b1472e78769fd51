import type { Run } from "../../api/run.js";
import { usageError } from "../../core/errors.js";
import type { Whereabouts } from "../../journal/state-folder.js";
import { chosenRun } from "../chosen-run.js";
import { sumUp, withPlainProgress } from "../foreground.js";
import { EXIT, type Invocation } from "../invocation.js";
import { hasScreen } from "../terminal.js";
import list from "./list.js";

/** The dashboard stays open after the run ends, since that is when people read logs and retry tasks. */
async function showUntilLeft(subject: Run | Whereabouts, { env }: Invocation): Promise<void> {
  const { Dashboard } = await import("../dashboard/dashboard.js");
  const signalled = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  const dashboard = new Dashboard(subject, { env, ownsRun: false });
  await Promise.race([dashboard.left, signalled]).finally(() => dashboard.close());
}

async function watchAll(invocation: Invocation<{ all?: boolean }>): Promise<number> {
  const { cwd, env, options } = invocation;
  if (options.run !== undefined)
    throw usageError("bad_usage", "--all shows every run, and --run one.", "Give one of them.");
  if (!hasScreen(invocation)) return list(invocation);
  await showUntilLeft({ cwd, env, stateDir: options.stateDir }, invocation);
  return EXIT.success;
}

export default async function watch(invocation: Invocation<{ all?: boolean }>): Promise<number> {
  if (invocation.options.all) return watchAll(invocation);
  const run = chosenRun(invocation, "read live");
  if (hasScreen(invocation)) await showUntilLeft(run, invocation);
  else sumUp(run, invocation, await withPlainProgress(run, invocation, false, () => run.wait()));
  return EXIT.success;
}
