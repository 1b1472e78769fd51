import type { RunSummary } from "../../api/open-run.js";
import { formatDuration } from "../../core/format.js";
import { harmlessLine } from "../../core/plain-text.js";
import { describeCounts, statusWords } from "../../core/report/facts.js";
import type { Environment } from "../../core/team.js";
import { columnsWithRemarks } from "./columns.js";
import { LOOKS, painterFor } from "./style.js";

const LONGEST_NEED = 120;

/** What a person is needed for in a run, or else how its tasks stand. The caller must make the text harmless. */
export function gistOf({ needsPerson: [first, ...more], tasks, error }: RunSummary): string {
  if (!first) return error?.message ?? describeCounts(tasks);
  const message =
    first.message.length > LONGEST_NEED ? `${first.message.slice(0, LONGEST_NEED)}…` : first.message;
  return `${first.taskId}: ${message}${more.length > 0 ? ` (and ${more.length} more)` : ""}`;
}

export function fromHome(path: string, { HOME }: Environment): string {
  return HOME && `${path}/`.startsWith(`${HOME}/`) ? `~${path.slice(HOME.length)}` : path;
}

/** A row for each run, as stdout can show it. Among several projects, a row names the project and not the team. */
export function runListLines(runs: RunSummary[], env: Environment, withProjects: boolean): string[] {
  const paint = painterFor(process.stdout, env);
  const rows = runs.map((run) => {
    const { runId, name, status, startedAt, project, tasks, error } = run;
    return [
      runId,
      paint(status === "unreadable" ? "red" : LOOKS[status].tone, statusWords(status)),
      startedAt ? `${formatDuration(Date.now() - Date.parse(startedAt))} ago` : "",
      harmlessLine(withProjects ? fromHome(project, env) : (name ?? "")),
      harmlessLine(withProjects ? gistOf(run) : (error?.message ?? describeCounts(tasks))),
    ];
  });
  // Only a terminal gets the header, so that a script that takes the first line gets the first run.
  if (process.stdout.isTTY && rows.length > 0)
    rows.unshift(["RUN", "STATE", "STARTED", withProjects ? "PROJECT" : "TEAM", "TASKS"]);
  return columnsWithRemarks(rows, paint, process.stdout.columns);
}
