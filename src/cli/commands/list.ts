import { listRuns } from "../../api/open-run.js";
import { formatDuration } from "../../core/format.js";
import { harmlessLine } from "../../core/plain-text.js";
import { describeCounts, statusWords } from "../../core/report/facts.js";
import { type Invocation, report } from "../invocation.js";
import { columnsWithRemarks } from "../render/columns.js";
import { LOOKS, painterFor } from "../render/style.js";

const HEADING = ["RUN", "STATE", "STARTED", "TEAM", "TASKS"];

export default function list(invocation: Invocation): number {
  const { cwd, env, options } = invocation;
  const runs = listRuns({ cwd, env, stateDir: options.stateDir });
  const paint = painterFor(process.stdout, env);
  const rows = runs.map(({ runId, name, status, startedAt, tasks, error }) => [
    runId,
    paint(status === "unreadable" ? "red" : LOOKS[status].tone, statusWords(status)),
    startedAt ? `${formatDuration(Date.now() - Date.parse(startedAt))} ago` : "",
    harmlessLine(name ?? ""),
    harmlessLine(error?.message ?? describeCounts(tasks)),
  ]);
  // A script that takes the first line gets the latest run.
  if (process.stdout.isTTY && rows.length > 0) rows.unshift(HEADING);
  return report(
    invocation,
    { runs },
    columnsWithRemarks(rows, paint, process.stdout.columns).join("\n") ||
      "There are no runs yet. Start one with: paneward run",
  );
}
