import { endTask } from "../core/decide/end-task.js";
import { brokenInvariant, messageOf, PanewardError, refusal } from "../core/errors.js";
import { attemptEvent } from "../core/events/draft.js";
import type { Draft } from "../core/events/index.js";
import { pairingOf } from "../core/fold/groups.js";
import { foldId } from "../core/id-clash.js";
import { formatBytes, LIMITS } from "../core/limits.js";
import { nameMembers, type Pairing } from "../core/members.js";
import { resultText } from "../core/report/groups.js";
import { keyOf, requireTask } from "../core/select.js";
import type { Task } from "../core/state.js";
import type { Each } from "../core/team.js";
import { globItems } from "../team/glob.js";
import type { StoredSpecs } from "./stored-specs.js";

/** A result that was cut to fit comes within a few bytes of the limit. */
const SURELY_WHOLE_BYTES = LIMITS.resultBytes - 1024;

function linesOf({ store: { state, read } }: StoredSpecs, from: string): string[] {
  const text = resultText(state, requireTask(state, from), read);
  // Treating a missing result as an empty list of items would be a false success.
  if (text === null) {
    const remedy = `Give ${from} result: stdout, or have it call paneward done. Then: paneward run --reuse`;
    throw refusal("no_result", `Its items are the lines of the result of ${from}, which has none.`, remedy);
  }
  if (Buffer.byteLength(text) > SURELY_WHOLE_BYTES) {
    const message = `The result of ${from} has met the limit of ${formatBytes(LIMITS.resultBytes)}, so items may be missing.`;
    throw refusal("too_many_items", message, "Narrow the items down, or let each task do more.");
  }
  return text.split("\n").flatMap((line) => line.trim() || []);
}

function itemsOf(specs: StoredSpecs, { source }: Each, pairing: Pairing): string[] {
  if ("list" in source) return source.list;
  if ("from" in source) return linesOf(specs, source.from);
  // A paired group with the same glob supplies the items, since the files may have changed after that group found them.
  for (const [id, ids] of pairing)
    if (JSON.stringify(specs.of(id).each?.source) === JSON.stringify(source)) return [...ids.keys()];
  return globItems(source.glob, specs.store.setup.team.baseDir);
}

/** Finds a group's items. Returns the event that records the items, or the event that fails the group. */
export function listItems(specs: StoredSpecs, group: Task): Draft {
  const { state } = specs.store;
  const { id, each } = specs.of(group.plan.id);
  if (!each) throw brokenInvariant(`Task ${id} is to list its items, and is no group`);
  const room = { takenIds: new Set([...state.tasks.keys()].map(foldId)), pairing: pairingOf(state, group) };
  try {
    const members = nameMembers(id, itemsOf(specs, each, room.pairing), room);
    return attemptEvent(keyOf(group), "group.expanded", { members });
  } catch (error) {
    const unread = { code: "bad_item", message: `Its items could not be listed: ${messageOf(error)}` };
    return endTask(state, group, "failed", error instanceof PanewardError ? error : unread);
  }
}
