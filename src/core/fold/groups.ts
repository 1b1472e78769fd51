import { newTask } from "../initial-state.js";
import { type Pairing, partnersFor } from "../members.js";
import { needsOf } from "../select.js";
import type { RunState, Task } from "../state.js";
import { indexTask, relink } from "../task-index.js";
import type { Folders, TaskScope } from "./folder.js";

/** For each group that this group is paired with: the id of its task for each item. */
export function pairingOf(state: RunState, group: Task): Pairing {
  const idsOf = (id: string): [string, string][] => {
    const paired = state.tasks.get(id);
    const members = paired ? needsOf(state, paired) : [];
    return members.flatMap(({ plan }) => (plan.member?.group === id ? [[plan.member.item, plan.id]] : []));
  };
  return new Map(group.plan.group?.pairs.map((id) => [id, new Map(idsOf(id))]));
}

export const groupFolders: Folders<"group.expanded", TaskScope> = {
  "group.expanded": ({ state, task }, { members }) => {
    const { group, ...pattern } = task.plan;
    const isOpen = group?.size === null && task.phase === "queued" && task.stop === null;
    if (!isOpen || members.some(({ id }) => state.tasks.has(id))) return;
    const pairing = pairingOf(state, task);
    for (const { id, item } of members) {
      const partnerOf = partnersFor(item, pairing);
      const links = {
        needs: pattern.needs.map(partnerOf),
        follows: pattern.follows && partnerOf(pattern.follows),
      };
      const member = newTask({ ...pattern, ...links, id, member: { group: pattern.id, item } }, null);
      member.mode = task.mode;
      member.purse.limit = task.purse.limit;
      state.tasks.set(id, member);
      indexTask(state.index, state.tasks, member);
    }
    const links = members.length > 0 ? { needs: members.map(({ id }) => id), after: [] } : {};
    relink(state, task, { ...task.plan, ...links, group: { ...group, size: members.length } });
  },
};
