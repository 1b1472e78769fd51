import { fitted } from "./child-names.js";
import { sha256 } from "./digest.js";
import { refusal } from "./errors.js";
import { foldId } from "./id-clash.js";
import { formatBytes, LIMITS } from "./limits.js";
import type { Member } from "./team.js";

/** For each paired group: the id of its task for each item. */
export type Pairing = Map<string, Map<string, string>>;

export interface Room {
  /** The ids of all other tasks, folded with `foldId`. Each new id is added to the set. */
  takenIds: Set<string>;
  pairing: Pairing;
}

const LONGEST_SHOWN = 60;

const shown = (item: string): string =>
  JSON.stringify(item.length > LONGEST_SHOWN ? `${item.slice(0, LONGEST_SHOWN)}…` : item);

/** An item reduced to characters that are safe in a task's id and in a branch's name. */
export function wordFor(item: string): string {
  const plain = item.normalize().replace(/[^\p{L}\p{M}\p{N}_.-]+|\.{2,}/gu, "-");
  return plain.replace(/^[-.]+|[-.]+$/g, "") || sha256(item).slice(0, 6);
}

function idFor(group: string, item: string, takenIds: Set<string>): string {
  const stem = `${group}.${wordFor(item)}`;
  let id = stem;
  for (let count = 0; takenIds.has(foldId(id)) || Buffer.byteLength(id) > LIMITS.taskIdBytes; count++)
    id = fitted(stem, `-${sha256(`${count} ${item}`).slice(0, 6)}`);
  takenIds.add(foldId(id));
  return id;
}

function checkItem(group: string, item: string, pairing: Pairing): void {
  if (Buffer.byteLength(item) > LIMITS.itemBytes || item.includes("\0")) {
    const fault = item.includes("\0") ? "holds a NUL byte" : `is over ${formatBytes(LIMITS.itemBytes)}`;
    const remedy = "Give short items, such as the paths of files that hold the rest.";
    throw refusal("bad_item", `The item ${shown(item)} of ${group} ${fault}.`, remedy);
  }
  for (const [other, ids] of pairing) {
    if (ids.has(item)) continue;
    const message = `${group} is paired with ${other} item by item, and ${other} has no item ${shown(item)}.`;
    throw refusal("bad_item", message, "Give both groups the same each.");
  }
}

/** Makes a task id for each item. An item that is given twice counts once. Throws on a bad item, or on too many. */
export function nameMembers(group: string, given: readonly string[], { takenIds, pairing }: Room): Member[] {
  const items = [...new Set(given)];
  if (items.length > LIMITS.itemsPerGroup || takenIds.size + items.length > LIMITS.tasks) {
    const limit =
      items.length > LIMITS.itemsPerGroup
        ? `a group may have ${LIMITS.itemsPerGroup}`
        : `a run may hold ${LIMITS.tasks} tasks in all`;
    const message = `${group} has ${items.length} items, and ${limit}.`;
    throw refusal("too_many_items", message, "Narrow the items down, or let each task do more.");
  }
  for (const item of items) checkItem(group, item, pairing);
  return items.map((item) => ({ id: idFor(group, item, takenIds), item }));
}

/**
 * Gives a function that maps a paired group's id to the id of that group's task for `item`. Other ids are unchanged.
 */
export function partnersFor(item: string, pairing: Pairing): (id: string) => string {
  return (id) => pairing.get(id)?.get(item) ?? id;
}
