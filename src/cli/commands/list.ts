import { listRuns } from "../../api/open-run.js";
import { type Invocation, report } from "../invocation.js";
import { runListLines } from "../render/run-list.js";

export default function list(invocation: Invocation<{ all?: boolean }>): number {
  const { cwd, env, options } = invocation;
  const runs = listRuns({ cwd, env, stateDir: options.stateDir, all: options.all });
  const lines = runListLines(runs, env, options.all ?? false);
  return report(
    invocation,
    { runs },
    lines.join("\n") || "There are no runs yet. Start one with: paneward run",
  );
}
