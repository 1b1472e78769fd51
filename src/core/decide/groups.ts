import { isBudgetStop } from "../budget.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { commandFor } from "../quote.js";
import { hasMembers, keyOf, needsOf } from "../select.js";
import type { RunState, Task } from "../state.js";
import { type Context, combine, type Decision, nothing, perform, record } from "./decision.js";
import { endTask } from "./end-task.js";

const MOST_NAMED = 5;

/** The worst ending comes first. */
const ENDINGS = [
  ["failed", "failed"],
  ["needs_attention", "came to need attention"],
  ["cancelled", "got cancelled"],
  ["skipped", "got skipped"],
] as const;

/** A group ends with the worst ending among its tasks. */
function endGroup(state: RunState, group: Task): Draft {
  const members = hasMembers(group) ? needsOf(state, group) : [];
  for (const [phase, words] of ENDINGS) {
    const those = members.filter((member) => member.phase === phase);
    if (those.length === 0) continue;
    const named = those.slice(0, MOST_NAMED).map(({ plan }) => plan.id);
    return endTask(state, group, phase, {
      code: "group_incomplete",
      message: `${those.length} of its ${members.length} tasks ${words}: ${named.join(", ")}${those.length > MOST_NAMED ? ", …" : "."}`,
      remedy:
        phase === "skipped" || isBudgetStop(those[0])
          ? those[0]?.error?.remedy
          : commandFor(state, "retry", group.plan.id),
    });
  }
  return attemptEvent(keyOf(group), "task.succeeded", {});
}

export function tendGroups(state: RunState, { windingDown }: Context): Decision {
  return combine(
    [...state.index.groups].map((group) => {
      if (group.plan.group?.size !== null) return record(endGroup(state, group));
      return windingDown ? nothing : perform({ type: "list-items", ...keyOf(group) });
    }),
  );
}
