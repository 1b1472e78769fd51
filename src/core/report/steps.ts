import { checkOf, roundOf } from "../checks.js";
import { isoTime } from "../format.js";
import type { Attempt, Task } from "../state.js";
import type { AttemptStatus, TaskStatus } from "./types.js";

function stepOf({ phase, attempts }: Task): TaskStatus["step"] {
  if (phase !== "active") return null;
  const { step } = attempts.at(-1)?.steps.find(({ stage }) => stage.is === "running") ?? {};
  return step === undefined || step === "ready" ? "work" : step === "check" ? "check" : "prepare";
}

export function stepStatus(task: Task): Pick<TaskStatus, "step" | "check"> {
  const { check } = task.plan;
  return { step: stepOf(task), check: check ? { round: roundOf(task), rounds: check.rounds } : null };
}

/** An attempt that is checked ends when its check does. */
export function checkStatus(attempt: Attempt): Pick<AttemptStatus, "check"> & Partial<AttemptStatus> {
  const { stage } = checkOf(attempt) ?? {};
  if (!stage) return { check: null };
  if (stage.is === "running") return { check: { outcome: null, exitCode: null }, endedAt: null };
  const { outcome, exitCode = outcome === "succeeded" ? 0 : null, atMs } = stage;
  return { check: { outcome, exitCode }, endedAt: isoTime(atMs) };
}

/** Such as "checking, round 1 of 3". It is "" for a task that is not running, or is simply at its work. */
export function describeStep({ step, check, ready, attempts }: TaskStatus): string {
  if (!step) return "";
  if (ready !== undefined && attempts.at(-1)?.outcome) return "stopping";
  if (ready !== undefined && step === "work") return ready ? "ready" : "not ready yet";
  const round = check?.round ? `round ${check.round} of ${check.rounds}` : "";
  return [{ prepare: "preparing", work: "", check: "checking" }[step], round].filter(Boolean).join(", ");
}

/** For a person who waits at a terminal while the task's agent is away. */
export function checkNotice(task: Task): string | null {
  if (stepOf(task) === "check") return "Its check is running.";
  const last = task.attempts.at(-1);
  const isSentBack =
    task.next?.cause === "check" || (last?.cause === "check" && last.stage.is === "starting");
  return isSentBack ? "Its check has failed, so its agent is sent back." : null;
}
