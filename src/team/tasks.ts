import { foldId } from "../core/id-clash.js";
import { formatBytes, LIMITS } from "../core/limits.js";
import type { TaskSpec } from "../core/team.js";
import { type Draft, type KnownTasks, placeOfKey, type Scope } from "./draft.js";
import { orderByNeeds } from "./graph.js";
import { readLinks } from "./links.js";
import type { Named } from "./mapping.js";
import type { Problems } from "./problems.js";
import { finishTask } from "./task.js";
import { describeClash } from "./task-id.js";
import type { TaskKeys } from "./task-keys.js";

const LONGEST_CYCLE_SHOWN = 12;

/** A run stores its team as one JSON text, in which a shared prompt is repeated for each task. */
const ALL_PROMPTS_BYTES = 64 * LIMITS.promptBytes;

function refuseCycle(cycle: readonly Draft[], scope: Scope): void {
  const [first] = cycle;
  if (first === undefined) return;
  const ids = cycle.slice(0, LONGEST_CYCLE_SHOWN).map((draft) => draft.id);
  if (cycle.length > ids.length) ids.push(`… ${cycle.length - ids.length} more`);
  const key = (["needs", "followUp", "worktree"] as const).find((link) => first.entries[link]) ?? "needs";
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

/** The team's tasks in the order that they were written, checked against each other. */
export function finishTasks(
  given: readonly Named<TaskKeys>[],
  surroundings: Omit<Scope, keyof KnownTasks>,
): TaskSpec[] {
  const specs = new Map<string, TaskSpec | undefined>(given.map(({ name }) => [name, undefined]));
  const scope: Scope = {
    ...surroundings,
    hasTask: (id) => specs.has(id),
    taskIds: () => specs.keys(),
    specOf: (id) => specs.get(id),
  };
  checkIdsDiffer(given, scope.problems);
  checkStrayNeeds(given, scope);

  const nodes = given.flatMap(({ name: id, line, item }) => {
    if (item === undefined) return [];
    const draft = { id, line, ...item };
    const links = readLinks(draft, scope);
    return [{ id, needs: links.needs, draft, links }];
  });
  const { order, cycles } = orderByNeeds(nodes);
  for (const cycle of cycles)
    refuseCycle(
      cycle.map((node) => node.draft),
      scope,
    );
  for (const { id, draft, links } of order) specs.set(id, finishTask(draft, links, scope));

  const tasks = [...specs.values()].filter((spec) => spec !== undefined);
  checkPromptTotal(tasks, scope.problems);
  return tasks;
}
