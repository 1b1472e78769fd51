import { openRun } from "../api/open-run.js";
import type { Run } from "../api/run.js";
import type { Invocation } from "./invocation.js";

export function chosenRun({ cwd, env, options }: Invocation, purpose: "read" | "change"): Run {
  return openRun({
    cwd,
    env,
    stateDir: options.stateDir,
    runId: options.run,
    forChange: purpose === "change",
  });
}
