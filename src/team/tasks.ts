import { foldId } from "../core/id-clash.js";
import { formatBytes, LIMITS } from "../core/limits.js";
import type { TaskSpec } from "../core/team.js";
import { type Draft, type KnownTasks, placeOfKey, type Scope } from "./draft.js";
import { orderByNeeds } from "./graph.js";
import { KnownMembers } from "./groups.js";
import { readLinks } from "./links.js";
import { type Named, placeOf } from "./mapping.js";
import type { Problems } from "./problems.js";
import { quoted } from "./reader/reporter.js";
import { finishTask } from "./task.js";
import { describeClash } from "./task-id.js";
import type { TaskKeys } from "./task-keys.js";
import { type Linked, waitGraph } from "./wait-graph.js";

const LONGEST_CYCLE_SHOWN = 12;

/**
 * A limit on all prompts together. A run stores its team as one JSON text, which repeats a shared prompt for each task.
 */
const ALL_PROMPTS_BYTES = 64 * LIMITS.promptBytes;

function refuseCycle(cycle: readonly Draft[], scope: Scope): void {
  const [first] = cycle;
  if (first === undefined) return;
  const ids = cycle.slice(0, LONGEST_CYCLE_SHOWN).map((draft) => draft.id);
  if (cycle.length > ids.length) ids.push(`… ${cycle.length - ids.length} more`);
  const key =
    (["needs", "after", "followUp", "worktree", "each"] as const).find((link) => first.entries[link]) ??
    "needs";
  scope.problems.add(
    placeOfKey(first, key, scope).line,
    `These tasks need each other in a cycle, so none can start: ${[...ids, first.id].join(" → ")}.`,
    "Remove one of those needs.",
  );
}

function checkIdsDiffer(given: readonly Named<TaskKeys>[], problems: Problems): void {
  const folded = new Map<string, string>();
  for (const { name, line } of given) {
    const other = folded.get(foldId(name));
    if (other === undefined) folded.set(foldId(name), name);
    else problems.add(line, describeClash(name, other), "Rename one of them.");
  }
}

/** Indented one level too little, `needs: build` would be a task that runs `build`. */
function checkStrayNeeds(given: readonly Named<TaskKeys>[], { hasTask, problems }: Scope): void {
  const stray = given.find(({ name }) => name === "needs");
  const run = stray?.item?.values.run;
  if (!stray || run === undefined || ![run].flat().every(hasTask)) return;
  const message =
    '"needs" stands among the tasks here, and so is a task that would run another task\'s name.';
  problems.add(stray.line, message, "Indent it under the task that has this need.");
}

function checkPromptTotal(tasks: readonly TaskSpec[], problems: Problems): void {
  const length = tasks.reduce((sum, { work }) => sum + (("prompt" in work && work.prompt?.length) || 0), 0);
  if (length <= ALL_PROMPTS_BYTES) return;
  const message = `The tasks' prompts together are over the limit of ${formatBytes(ALL_PROMPTS_BYTES)}.`;
  problems.add(null, message, "Put what they share in a file, and name that file in the prompts.");
}

function refuseMember(
  draft: Draft,
  id: string,
  group: string,
  members: KnownMembers | undefined,
  scope: Scope,
): void {
  const ids = members?.of(group)?.map((member) => member.id);
  const fault = ids
    ? `which is no task of the group ${quoted(group)}.${scope.problems.suggest(id, ids)}`
    : `but the tasks of the group ${quoted(group)} are not known before the run.`;
  const message = `${placeOf("tasks", draft.id)} names ${quoted(id)}, ${fault}`;
  scope.problems.add(draft.line, message, `Name the whole group${ids ? ", or one of its tasks" : ""}.`);
}

/** The team's tasks in the order that they were written, checked against each other. */
export function finishTasks(
  given: readonly Named<TaskKeys>[],
  surroundings: Omit<Scope, keyof KnownTasks>,
): TaskSpec[] {
  const specs = new Map<string, TaskSpec | undefined>(given.map(({ name }) => [name, undefined]));
  const groups = given.flatMap(({ name, item }) => (item?.entries.each ? [name] : []));
  // A group's tasks are known only once the group has been finished, so any id GROUP.ITEM is accepted here.
  const ownerOf = (id: string): string | undefined =>
    specs.has(id) ? id : groups.findLast((group) => id.startsWith(`${group}.`));
  let members: KnownMembers | undefined;
  const scope: Scope = {
    ...surroundings,
    hasTask: (id) => ownerOf(id) !== undefined,
    taskIds: () => specs.keys(),
    specOf: (id) => specs.get(id) ?? members?.specOf(id),
  };
  checkIdsDiffer(given, scope.problems);
  checkStrayNeeds(given, scope);

  const linked = given.flatMap(({ name: id, line, item }): Linked[] => {
    const draft = item && { id, line, ...item };
    return draft ? [{ draft, links: readLinks(draft, scope) }] : [];
  });
  const { order, cycles } = orderByNeeds(waitGraph(linked, ownerOf));
  for (const cycle of cycles) refuseCycle([...new Set(cycle.map((node) => node.draft))], scope);
  for (const { id, draft, links } of order) {
    if (id !== draft.id) continue;
    for (const other of [...links.needs, ...(links.after ?? [])]) {
      if (!specs.has(other) && !members?.specOf(other))
        refuseMember(draft, other, ownerOf(other) ?? "", members, scope);
    }
    const spec = finishTask(draft, links, scope);
    if (spec?.each) members ??= new KnownMembers(scope);
    specs.set(id, spec?.each ? members?.expand(draft, spec) : spec);
  }

  const tasks = [...specs.values()].flatMap((spec) => (spec ? [...(members?.of(spec.id) ?? []), spec] : []));
  checkPromptTotal(tasks, scope.problems);
  return tasks;
}
