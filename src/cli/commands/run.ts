import type { StartOptions } from "../../api/options.js";
import { startRun } from "../../api/start-run.js";
import { type ForegroundOptions, followRun } from "../foreground.js";
import type { Invocation } from "../invocation.js";
import { cancelOnSignals } from "../supervise.js";

export interface StartFlags extends ForegroundOptions {
  concurrency?: number;
  runId?: string;
}

export async function startAndFollow(
  invocation: Invocation<StartFlags>,
  work: Pick<StartOptions, "team" | "file" | "only">,
): Promise<number> {
  const { options, cwd, env } = invocation;
  const { surface, concurrency, runId, stateDir } = options;
  const cancelled = cancelOnSignals();
  const started = await startRun({
    ...work,
    surface,
    concurrency,
    runId,
    stateDir,
    cwd,
    env,
    detached: true,
  });
  return followRun(started, invocation, cancelled, false);
}

export default function run(invocation: Invocation<StartFlags & { only?: string[] }>): Promise<number> {
  return startAndFollow(invocation, { file: invocation.args[0], only: invocation.options.only });
}
