import { idsClash } from "./id-clash.js";
import { LIMITS } from "./limits.js";
import { childrenOf } from "./select.js";
import type { RunState, Task } from "./state.js";

/** The parent's child with this name. The name may be the one that the parent gave, or the child's id. */
export function childNamed(state: RunState, parent: Task, name: string): Task | undefined {
  const wanted = name.normalize();
  return childrenOf(state, parent).find(({ plan }) =>
    [plan.name, plan.id].some((known) => known?.normalize() === wanted),
  );
}

function isTaken(state: RunState, id: string): boolean {
  for (const other of state.tasks.keys()) if (idsClash(id, other)) return true;
  return false;
}

/** Joins `stem` and `suffix`, and shortens `stem` until the result fits the size limit of a task's id. */
export function fitted(stem: string, suffix: string): string {
  const characters = [...stem].slice(0, LIMITS.taskIdBytes);
  while (Buffer.byteLength(characters.join("") + suffix) > LIMITS.taskIdBytes) characters.pop();
  return characters.join("").trimEnd() + suffix;
}

/** A new child's id: its name if that is free, else `PARENT.NAME`, with a number if that is taken too. */
export function idForChild(state: RunState, parent: Task, name: string): string {
  let id = name;
  for (let count = 1; isTaken(state, id); count++) {
    id = fitted(`${parent.plan.id}.${name}`, count === 1 ? "" : `.${count}`);
  }
  return id;
}
