import { relative } from "node:path";
import { usageError } from "../../core/errors.js";
import { harmlessLine } from "../../core/plain-text.js";
import { collectGarbage, type GcItem } from "../../housekeeping/gc.js";
import { findStateFolder } from "../../journal/state-folder.js";
import { parseDuration } from "../../team/duration.js";
import { EXIT, type Invocation, report } from "../invocation.js";

interface GcFlags {
  olderThan?: string;
  keep?: string;
  dryRun?: boolean;
}

function readLimits({ keep, olderThan = keep === undefined ? "7d" : "0" }: GcFlags): {
  olderThanMs: number;
  keep: number;
} {
  const olderThanMs = parseDuration(olderThan);
  if (olderThanMs === null)
    throw usageError("bad_usage", `"${olderThan}" is not a duration.`, "paneward gc --older-than 12h");
  if (keep !== undefined && !/^\d+$/.test(keep))
    throw usageError("bad_usage", `"${keep}" is not a number of runs.`, "paneward gc --keep 10");
  return { olderThanMs, keep: Number(keep ?? 0) };
}

function describe({ kind, path, runId, branch }: GcItem, cwd: string): string {
  if (kind === "run") return `run ${runId}`;
  const shown = path.startsWith(`${cwd}/`) ? relative(cwd, path) : path;
  return `${kind.replace("-", " ")} ${shown}${branch ? ` (branch ${branch})` : ""}`;
}

export default async function gc(invocation: Invocation<GcFlags>): Promise<number> {
  const { cwd, env, options } = invocation;
  const dryRun = options.dryRun ?? false;
  const stateDir = findStateFolder({ cwd, env, stateDir: options.stateDir });
  const { removed, kept } = await collectGarbage(stateDir, { ...readLimits(options), dryRun, env });
  const lines = [
    ...removed.map((item) => `${dryRun ? "Would remove" : "Removed"} ${describe(item, cwd)}`),
    ...kept.map((item) => `Keeping ${describe(item, cwd)}: ${item.reason}`),
    ...(removed.length === 0 ? ["Nothing to remove."] : []),
  ];
  report(invocation, { dryRun, removed, kept }, lines.map((line) => harmlessLine(line)).join("\n"));
  return kept.some(({ failed }) => failed) ? EXIT.failed : EXIT.success;
}
