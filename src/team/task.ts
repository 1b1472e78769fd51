import { mentionsItem } from "../core/member-spec.js";
import type { TaskSpec } from "../core/team.js";
import { budgetFor } from "./budget.js";
import { checkFor } from "./check.js";
import { type Draft, placeOfKey, type Scope } from "./draft.js";
import { eachFor } from "./each.js";
import { followedSpec, type Links } from "./links.js";
import { mergeFor } from "./merge.js";
import { quoted } from "./reader/reporter.js";
import { readyFor, scopeFor } from "./ready.js";
import { readWork } from "./work.js";

function checkBranchSource(draft: Draft, from: string, scope: Scope): void {
  if (scope.specOf(from)?.worktree !== null) return;
  const { name, line } = placeOfKey(draft, "worktree", scope);
  const message = `${name} starts from the branch of ${quoted(from)}, which has no worktree.`;
  scope.problems.add(line, message, `Add worktree: true to ${quoted(from)}.`);
}

function resultFor(draft: Draft, work: TaskSpec["work"], scope: Scope): Pick<TaskSpec, "result"> {
  if ((draft.values.result ?? scope.defaults.values.result) !== "stdout") return {};
  if (work.kind !== "agent" && work.run !== null) return { result: "stdout" };
  if (draft.values.result) {
    const { name, line } = placeOfKey(draft, "result", scope);
    const remedy = "Remove it. An agent's result is its final answer.";
    scope.problems.add(line, `${name} is only for a command.`, remedy);
  }
  return {};
}

/** Builds a task's full definition, or gives undefined after a problem. Finish the tasks that this task needs first. */
export function finishTask(draft: Draft, links: Links, shared: Scope): TaskSpec | undefined {
  const scope = scopeFor(draft, shared);
  const { followUp, worktree } = links;
  const parent = followedSpec(draft, links, scope);
  const defaults = scope.defaults.values;
  const keys = { ...defaults, ...draft.values };

  // Agents store their conversations by folder, so a follow-up stays in the folder of the task that it follows.
  const cwd = draft.values.cwd ?? parent?.cwd ?? defaults.cwd ?? scope.baseDir;
  const isPattern = draft.entries.each !== undefined && mentionsItem(cwd);
  if (cwd !== parent?.cwd && !isPattern) scope.files.checkFolder(cwd, () => placeOfKey(draft, "cwd", scope));
  if (worktree?.from) checkBranchSource(draft, worktree.from, scope);

  const work = readWork(draft, parent?.work, scope);
  if (work === undefined) return undefined;
  const timeoutMs = keys.timeout ?? null;
  return {
    id: draft.id,
    work,
    needs: links.needs,
    ...(links.after && { after: links.after }),
    ...eachFor(draft, links, scope),
    ...readyFor(draft, work, scope),
    followUp: followUp && draft.values.cwd ? { ...followUp, ownCwd: true } : followUp,
    cwd,
    env: { ...defaults.env, ...draft.values.env },
    timeoutMs,
    ...(keys.shell && { shell: keys.shell }),
    ...(keys.grace === undefined ? {} : { graceMs: keys.grace }),
    ...resultFor(draft, work, scope),
    ...checkFor(draft, { work, worktree, timeoutMs }, scope),
    ...mergeFor(draft, { work, worktree }, scope),
    ...budgetFor(draft, scope),
    retries: keys.retries ?? 0,
    visible: keys.visible ?? true,
    tty: keys.tty ?? false,
    keepChildren: keys.keepChildren ?? false,
    rerun: keys.rerun ?? true,
    onSurfaceLoss: keys.onSurfaceLoss ?? "requeue",
    approvalMode: keys.approvalMode ?? null,
    worktree,
  };
}
