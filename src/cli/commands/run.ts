import { startRun } from "../../api/start-run.js";
import { cancelOnSignals, type ForegroundOptions, followRun } from "../foreground.js";
import type { Invocation } from "../invocation.js";

export interface StartFlags extends ForegroundOptions {
  concurrency?: number;
  runId?: string;
}

export default async function run(invocation: Invocation<StartFlags & { only?: string[] }>): Promise<number> {
  const { args, options, cwd, env } = invocation;
  const cancelled = cancelOnSignals();
  const started = await startRun({ ...options, file: args[0], cwd, env, detached: true });
  return followRun(started, invocation, cancelled, false);
}
