// pi's session does not say when pi has come to rest, so paneward's extension keeps a record of that.

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Context, Pi } from "./api.js";
import { tapRunner } from "./runner-tap.js";

export const STATES_FILE = "pi-states.jsonl";

export type State = { state: "busy" } | { state: "swallowed" } | { state: "rest"; isCertain: boolean };

/** Waits for the other handlers of an event that ends a pi run. Calls `onRest` unless they start another run. */
export type AwaitHandlers = (event: unknown, context: Context, onRest: (isCertain: boolean) => void) => void;

export function recordStates(pi: Pi, attemptDir: string): AwaitHandlers {
  const record = (state: State): void => {
    const line = JSON.stringify({ type: "paneward", ...state, atMs: Date.now() });
    appendFileSync(join(attemptDir, STATES_FILE), `${line}\n`, { mode: 0o600 });
  };
  /** Grows with each sign that a run begins. */
  let runs = 0;
  /** A prompt is on its way, though an extension may yet swallow it. */
  let isPrompted = false;
  const tap = tapRunner(pi, () => runs === 0 && record({ state: "swallowed" }));
  pi.on("input", (_event, context) => {
    isPrompted ||= context.isIdle();
  });
  pi.on("before_agent_start", () => {
    runs++;
    record({ state: "busy" });
  });
  pi.on("agent_start", () => {
    runs++;
    isPrompted = false;
    record({ state: "busy" });
  });
  return (event, context, onRest) => {
    const run = runs;
    tap.afterHandlers(event, (sawAll) => {
      if (runs !== run || !context.isIdle()) return;
      const isCertain = sawAll && !isPrompted;
      record({ state: "rest", isCertain });
      onRest(isCertain);
    });
  };
}
