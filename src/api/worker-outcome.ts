import { describeLoss } from "../core/decide/settle.js";
import { verdictOf } from "../core/stage.js";
import type { Task } from "../core/state.js";
import { resumeNoteOf } from "../effects/handover.js";
import { scratchFolder } from "../journal/layout.js";
import type { RunStore } from "../journal/store.js";
import type { DegradedAttempt, WorkerOutcome } from "./controller-types.js";

/** The outcome of a task that has ended. A task that was cancelled while queued may have no attempt. */
export function outcomeOf(store: RunStore, { plan, phase, attempts, error }: Task): WorkerOutcome {
  const last = attempts.at(-1);
  const verdict = verdictOf(last);
  const lostTo = phase === "cancelled" ? null : (verdict?.lostTo ?? null);
  const loss = {
    code: "lost",
    message: `The attempt was lost: ${describeLoss(lostTo)}.`,
    remedy: "Spawn the same id again.",
  };
  return {
    id: plan.id,
    attempt: attempts.length,
    outcome: phase === "cancelled" ? "cancelled" : (verdict?.outcome ?? "cancelled"),
    surface: last?.surface ?? "headless",
    headlessReason: last?.headlessReason ?? null,
    exitCode: last?.exit?.exitCode ?? null,
    signal: last?.exit?.signal ?? null,
    lostTo,
    result: verdict?.result ? store.read(verdict.result) : null,
    error: error?.code === "lost" ? loss : error,
  };
}

/** Null unless the task has ended in a loss, with nothing left of its processes. */
export function degradedOf(store: RunStore, task: Task): DegradedAttempt | null {
  const lost = task.attempts.at(-1);
  if (task.error?.code !== "lost" || !lost) return null;
  const next = { ...lost, attempt: lost.attempt + 1, cause: "asked" as const, reports: [] };
  return {
    id: task.plan.id,
    attempt: lost.attempt,
    cause: verdictOf(lost)?.lostTo ?? "unknown",
    resumeNote: resumeNoteOf(store, { task, attempt: next }) ?? "",
    scratch: scratchFolder(store.runDir, task.plan.id),
  };
}
