import type { ItemSource, TaskSpec } from "../core/team.js";
import { type Draft, placeOfKey, type Scope } from "./draft.js";
import { quoted } from "./reader/reporter.js";
import { faultOfTaskId, findId } from "./task-id.js";

/** How a task is tied to the others. */
export type Links = Pick<TaskSpec, "needs" | "after" | "followUp" | "worktree"> & { source?: ItemSource };

type LinkKey = "needs" | "after" | "followUp" | "worktree" | "each";

function findTask(typed: string, draft: Draft, key: LinkKey, scope: Scope, index = 0): string | undefined {
  const id = findId(typed, scope.hasTask);
  if (id !== undefined) return id;
  const { name, line } = placeOfKey(draft, key, scope);
  const written = (draft.entries[key] ?? scope.defaults.entries[key])?.value;
  const isList = (key === "needs" || key === "after") && typed.split(/[\s,]+/).every(scope.hasTask);
  return scope.problems.add(
    written?.kind === "list" ? (written.items[index]?.line ?? line) : line,
    `${name} names ${quoted(typed)}, which is not a task.${scope.problems.suggest(typed, scope.taskIds())}`,
    isList ? `Write a list: [${typed.split(/[\s,]+/).join(", ")}]` : "Correct the name, or add that task.",
  );
}

function readFollowUp(draft: Draft, scope: Scope): Links["followUp"] {
  const typed = draft.values.followUp;
  if (typed === undefined) return null;
  const [runId = "", ...rest] = typed.split("/");
  if (rest.length === 0) return { runId: null, taskId: findTask(typed, draft, "followUp", scope) ?? typed };
  const taskId = rest.join("/");
  if (faultOfTaskId(runId) || faultOfTaskId(taskId)) {
    const { name, line } = placeOfKey(draft, "followUp", scope);
    const message = `${name} must be TASK or RUN/TASK, but it is ${quoted(typed)}.`;
    scope.problems.add(
      line,
      message,
      "Name a task of this team, or take an earlier run's id from: paneward list",
    );
  }
  return { runId, taskId };
}

function readWorktree(draft: Draft, scope: Scope): Links["worktree"] {
  // A follow-up works in the folder of the task that it follows, so it takes no new worktree from `defaults`.
  const given = draft.values.worktree ?? (draft.entries.followUp ? false : scope.defaults.values.worktree);
  if (!given) return null;
  const [own, shared] = [draft.values.worktree, scope.defaults.values.worktree].map((keys) =>
    typeof keys === "object" ? keys : {},
  );
  const { from: _from, base: _base, ...others } = { ...shared, ...own };
  // `from` and `base` are one choice, so a task that sets either inherits neither.
  // `worktree: true` does not inherit `from` from `defaults`.
  const start = own?.from !== undefined || own?.base !== undefined ? own : shared;
  const { from, base } = given === true ? { from: undefined, base: shared?.base } : (start ?? {});
  if (from === undefined || (from === draft.id && own?.from === undefined))
    return { from: null, ...(base !== undefined && { base }), ...others };
  return { from: findTask(from, draft, "worktree", scope) ?? from, ...others };
}

/**
 * The definition of a followed task in an earlier run. Undefined if there is none, or if this task cannot continue that
 * task. The reason is reported later, from the earlier run's journal.
 */
function earlierSpec(draft: Draft, runId: string, taskId: string, scope: Scope): TaskSpec | undefined {
  const spec = scope.earlierSpec?.(runId, taskId);
  if (spec?.work.kind === "agent") return draft.values.job ? undefined : spec;
  const job = draft.values.job ?? scope.defaults.values.job;
  if (spec?.work.kind !== "job" || !job || job.provider !== spec.work.provider) return undefined;
  // The job already has its agent, so an agent name that this team does not define is dropped without an error.
  const agent = spec.work.agent && {
    ...spec.work.agent,
    tiers: spec.work.agent.tiers.filter((name) => scope.agents.has(name)),
  };
  return { ...spec, work: { ...spec.work, agent } };
}

/** The task that a follow-up takes its settings and folder from, in this run or an earlier one. */
export function followedSpec(draft: Draft, { followUp }: Links, scope: Scope): TaskSpec | undefined {
  if (!followUp) return undefined;
  const { runId, taskId } = followUp;
  return runId === null ? scope.specOf(taskId) : earlierSpec(draft, runId, taskId, scope);
}

function readSource(draft: Draft, scope: Scope): ItemSource | undefined {
  const { each } = draft.values;
  return each && "from" in each ? { from: findTask(each.from, draft, "each", scope) ?? each.from } : each;
}

function readAfter(draft: Draft, needs: string[], scope: Scope): string[] {
  return (draft.values.after ?? []).flatMap((typed, index) => {
    const id = findTask(typed, draft, "after", scope, index);
    if (id === undefined || !needs.includes(id)) return id ?? [];
    const { name, line } = placeOfKey(draft, "after", scope);
    const message = `${name} names ${quoted(id)}, which this task also needs, and so is skipped without.`;
    return scope.problems.add(line, message, "Keep one of the two.") ?? [];
  });
}

export function readLinks(draft: Draft, scope: Scope): Links {
  const inherited = scope.defaults.values.needs ?? [];
  // A task that `defaults.needs` names does not inherit those needs. Otherwise it would wait for itself.
  const named = draft.values.needs ?? (inherited.includes(draft.id) ? [] : inherited);
  const followUp = readFollowUp(draft, scope);
  const worktree = readWorktree(draft, scope);
  const source = readSource(draft, scope);
  const found = named.flatMap((typed, index) => findTask(typed, draft, "needs", scope, index) ?? []);
  // A task with `after` and no `needs`, such as a clean-up, waits for the needs in `defaults`.
  // It still runs if they fail.
  const onlyWaits = draft.values.after !== undefined && draft.values.needs === undefined;
  const needs = [
    ...(onlyWaits ? [] : found),
    source && "from" in source ? source.from : undefined,
    followUp?.runId === null ? followUp.taskId : undefined,
    worktree?.from ?? undefined,
  ].filter((id): id is string => id !== undefined && scope.hasTask(id));
  const awaited = onlyWaits ? found.filter((id) => !needs.includes(id)) : [];
  const after = [...new Set([...readAfter(draft, needs, scope), ...awaited])];
  return { needs: [...new Set(needs)], ...(after.length > 0 && { after }), followUp, worktree, source };
}
