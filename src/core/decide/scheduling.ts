import { nextAttendance } from "../attendance.js";
import { budgetObstacle, isBudgetStop } from "../budget.js";
import { conversationOf } from "../conversation.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { LIMITS } from "../limits.js";
import { commandFor } from "../quote.js";
import { accountOf, awaitedChildren, hasMembers } from "../select.js";
import { isUp, servicesOf } from "../services.js";
import type { RunState, Task } from "../state.js";
import { standingOf } from "../task-index.js";
import { unreadMessages } from "./agents.js";
import { admit } from "./backpressure.js";
import { endForBudget } from "./budget.js";
import { type Context, combine, type Decision, nothing, record, wakeAt } from "./decision.js";
import { panesInUse, placement } from "./degrade.js";
import { endTask } from "./end-task.js";

function skip(state: RunState, task: Task): Draft {
  const id = task.plan.needs.find((need) => standingOf(task, state.tasks.get(need)) === "broken");
  const need = state.tasks.get(id ?? "");
  const ending = { failed: "failed", cancelled: "was cancelled", skipped: "was skipped" }[
    need?.phase as string
  ];
  return endTask(state, task, "skipped", {
    code: "dependency_failed",
    message: `Needs ${id}, which ${ending ?? "needs attention"}.`,
    remedy:
      need?.phase === "skipped" || isBudgetStop(need)
        ? need?.error?.remedy
        : commandFor(state, "retry", id ?? ""),
  });
}

/** Ends the queued tasks that will never start. */
export function dropDoomed(state: RunState): Decision {
  const events: Draft[] = [];
  for (const task of state.cancelling ? state.index.unfinished : state.index.doomed) {
    if (task.phase !== "queued" || hasMembers(task)) continue;
    if (task.stop === "cancel") {
      events.push(
        endTask(state, task, "cancelled", { code: "cancelled", message: "Cancelled while queued." }),
      );
    } else if (state.cancelling) {
      events.push(
        endTask(state, task, "cancelled", { code: "run_cancelled", message: "The run was cancelled." }),
      );
    } else {
      events.push(skip(state, task));
    }
  }
  return { ...nothing, events };
}

/** Whether the task must wait, because too many siblings are running or another task is using its conversation. */
function isCrowdedOut(state: RunState, task: Task, running: Task[]): boolean {
  const siblings = task.parent === null ? [] : running.filter((other) => other.parent === task.parent);
  if (siblings.length >= LIMITS.childrenAtOnce) return true;
  if (task.plan.follows === null && !task.plan.followsEarlier && !task.reopened) return false;
  const { name } = conversationOf(state, task);
  return running.some((other) => conversationOf(state, other).name === name);
}

/** What the next attempt's resume note must tell: decisions and answers that no worker has seen. */
function untold(task: Task): string[] {
  const settled = [...task.calls, ...task.questions].filter(
    (ask) => ask.status !== "pending" && ask.status !== "cancelled" && !ask.delivered && !ask.reported,
  );
  const news = [...settled, ...(task.plan.kind === "agent" ? unreadMessages(task) : [])].map(({ id }) => id);
  // If the last attempt's worker never started, nobody read its resume note, so that news must be told again.
  const last = task.attempts.at(-1);
  return last?.process === null ? [...last.reports, ...news] : news;
}

function start(
  task: Task,
  where: ReturnType<typeof placement>,
  agent: string | null,
  canary: boolean,
): Draft[] {
  const key = { taskId: task.plan.id, attempt: task.attempts.length + 1 };
  const attended = agent === null ? null : nextAttendance(task, untold(task).length > 0);
  const reports = attended === "silent" ? [] : untold(task);
  const started = attemptEvent(key, "task.started", {
    ...where,
    ...(agent === null ? {} : { agent, canary }),
    ...(attended ? { attended } : {}),
    ...(reports.length > 0 ? { reports } : {}),
  });
  if (task.next?.cause !== "recovery") return [started];
  return [
    started,
    attemptEvent(key, "recovery.started", { count: task.spent.recoveries + task.spent.limitWaits }),
  ];
}

function* readyTasks({ index }: RunState): Generator<Task> {
  yield* index.again;
  yield* index.fresh;
}

export function startTasks(state: RunState, { nowMs, windingDown }: Context): Decision {
  if (state.cancelling || windingDown) return nothing;
  const running = [...state.index.active];
  let slots =
    state.policy.concurrency -
    running.filter((task) => !task.plan.service && awaitedChildren(state, task).length === 0).length;
  let panes = panesInUse(state);
  const decisions: Decision[] = [];
  const closedAccounts = new Set<string>();

  for (const task of readyTasks(state)) {
    if (slots <= 0 && !state.index.again.has(task)) break;
    const obstacle = budgetObstacle(state, task);
    if (obstacle) {
      decisions.push(record(endForBudget(task, obstacle)));
      continue;
    }
    // A person who has opened the task is waiting at their own terminal, so the task needs neither a slot nor a pane.
    const isOpened = task.next?.cause === "open";
    if (slots <= 0 && !isOpened && !task.plan.service) continue;
    if (!servicesOf(state, task).every(isUp)) continue;
    const dueAtMs = task.next?.dueAtMs ?? 0;
    if (nowMs < dueAtMs) {
      decisions.push(wakeAt(dueAtMs));
      continue;
    }
    const agent = accountOf(state, task);
    if ((agent !== null && closedAccounts.has(agent)) || isCrowdedOut(state, task, running)) continue;
    const admission = agent === null || isOpened ? null : admit(state, task, agent, nowMs);
    if (admission?.kind === "divert") decisions.push(record(admission.event));
    if (admission?.kind === "wait" && admission.untilMs !== null) decisions.push(wakeAt(admission.untilMs));
    if (admission && admission.kind !== "go") continue;

    if (agent !== null && admission?.alone) closedAccounts.add(agent);
    const where = isOpened ? { wantsPane: false } : placement(state, task, panes);
    decisions.push(record(...start(task, where, agent, admission?.canary ?? false)));
    running.push(task);
    if (!task.plan.service) slots--;
    if (where.wantsPane) panes++;
  }
  return combine(decisions);
}
