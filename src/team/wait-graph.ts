import type { Draft } from "./draft.js";
import type { GraphNode } from "./graph.js";
import type { Links } from "./links.js";

export interface Linked {
  draft: Draft;
  links: Links;
}

/**
 * The graph of what waits for what. A service has a second node for its end, which waits for the ends of the tasks that
 * need the service. `ownerOf` maps an id to its task in the team file. For a group's task, that is the group.
 */
export function waitGraph(
  tasks: readonly Linked[],
  ownerOf: (id: string) => string | undefined,
): (Linked & GraphNode)[] {
  const ends = new Map(
    tasks
      .filter(({ draft }) => draft.entries.ready)
      // No task's id holds a slash, so this id cannot clash with one.
      .map((task) => [task.draft.id, { ...task, id: `${task.draft.id}/end`, needs: [task.draft.id] }]),
  );
  const endOf = (id: string): string => ends.get(id)?.id ?? id;
  const starts = tasks.map((task) => {
    const { draft, links } = task;
    for (const need of links.needs) ends.get(need)?.needs.push(endOf(draft.id));
    const needs = [...links.needs, ...(links.after ?? []).map(endOf)].map((id) => ownerOf(id) ?? id);
    return { ...task, id: draft.id, needs };
  });
  return [...starts, ...ends.values()];
}
