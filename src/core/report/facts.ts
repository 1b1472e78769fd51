import { formatDollars, formatDuration, plural } from "../format.js";
import type { Usage } from "../usage.js";
import type { BudgetStatus, Lockout, TaskStatus, WorktreeStatus } from "./types.js";

// Short phrases that the status, the summary and the dashboard share.
// Callers must still pass users' text through `harmless`.

export function statusWords(status: string): string {
  return status.replaceAll("_", " ");
}

export function describeUsage(usage: Usage | null): string {
  if (!usage) return "";
  const count = (tokens: number): string =>
    tokens < 10_000 ? String(tokens) : `${Math.round(tokens / 1000)}k`;
  const { costUsd, estimated, unpriced, uncounted } = usage;
  const cost = costUsd === null ? "" : `, ${formatDollars(costUsd)}${estimated ? " estimated" : ""}`;
  const gaps = [
    costUsd !== null && unpriced && `the cost of ${unpriced.join(", ")}`,
    uncounted && `all that ${uncounted.join(", ")} used`,
  ].filter(Boolean);
  const leftOut = gaps.length > 0 ? ` (leaves out ${gaps.join(", and ")})` : "";
  return `${count(usage.inputTokens)} tokens in, ${count(usage.outputTokens)} out${cost}${leftOut}`;
}

export function describeBudget(budget: BudgetStatus | null): string {
  if (!budget) return "";
  const { cost, tokens, used } = budget;
  const parts = [
    cost !== null && `${formatDollars(used.cost)} of ${formatDollars(cost)}`,
    tokens !== null && `${used.tokens} of ${tokens} tokens`,
  ];
  return parts.filter(Boolean).join(", ");
}

export function describeDenials({ denials }: { denials: number }): string {
  return denials > 0 ? `${plural(denials, "call")} denied` : "";
}

export function describeSuspicion(rule: string): string {
  return `Its text does not show that it keeps to the deny rule "${rule}".`;
}

export function describeLockout({ cause, counts }: Lockout): string {
  if (cause === "spawn-fail") return "three panes in a row could not be opened";
  const losses = [
    counts.pane > 0 && `${plural(counts.pane, "pane")} lost`,
    counts.mux > 0 && "the multiplexer died",
  ];
  return losses.filter(Boolean).join(", and ");
}

export function describeWorktree({
  branch,
  commits,
  filesChanged,
  insertions,
  deletions,
  uncommitted,
  path,
}: WorktreeStatus): string {
  const place = /^[0-9a-f]{40,}$/.test(branch)
    ? `commit ${branch.slice(0, 12)}, on no branch`
    : `branch ${branch}`;
  if (filesChanged + commits === 0) return `${place}: no changes`;
  const changes = `${plural(commits, "commit")}, ${plural(filesChanged, "file")} (+${insertions} -${deletions})`;
  return `${place}: ${changes}${uncommitted > 0 ? `; ${plural(uncommitted, "file")} uncommitted in ${path}` : ""}`;
}

/** The total time of a task's attempts. A retry may come a day later, so the gaps between attempts do not count. */
export function elapsedMs({ attempts }: TaskStatus, nowMs: number): number {
  return attempts.reduce(
    (sum, { startedAt, endedAt }) => sum + (endedAt ? Date.parse(endedAt) : nowMs) - Date.parse(startedAt),
    0,
  );
}

export function elapsedOf(task: TaskStatus, nowMs: number): string {
  return task.attempts.length > 0 && !task.reusedFrom ? formatDuration(elapsedMs(task, nowMs)) : "";
}

export function surfaceOf({ attempts, reusedFrom }: TaskStatus): string {
  if (reusedFrom) return "reused";
  const last = attempts.at(-1);
  if (last?.jobId !== undefined) return "job";
  return last ? [last.surface, last.paneId].filter(Boolean).join(" ") : "";
}

/** An external job's id and links, or "" for any other task. */
export function describeJob({ attempts }: TaskStatus): string {
  const { jobId, provider, url, links = {} } = attempts.at(-1) ?? {};
  const named = Object.entries(links).map(([name, link]) => `${name}: ${link}`);
  return jobId ? [`${provider ?? "job"} ${jobId}`, url, ...named].filter(Boolean).join("; ") : "";
}

export function describeCounts(counts: Partial<Record<string, number>>): string {
  return (
    Object.entries(counts)
      .map(([status, count]) => `${count} ${statusWords(status)}`)
      .join(", ") || "no tasks"
  );
}

/** A child task is shown under its parent. */
export function describeTask(id: string, parent: string | null): string {
  return parent === null ? id : `${parent} › ${id}`;
}
