import { checkOf, isRound, landOf, roundOf, roundsOf } from "../checks.js";
import { isoTime } from "../format.js";
import { isUntouched } from "../reopening.js";
import { outcomeOf } from "../stage.js";
import type { Attempt, Task } from "../state.js";
import type { AttemptStatus, LandedStatus, TaskStatus } from "./types.js";

/**
 * Whether the task's work has succeeded and passed its check, so that it is landing or waiting for its turn to land.
 */
function awaitsLanding({ plan, attempts }: Task): boolean {
  const last = attempts.at(-1);
  const { stage } = checkOf(last) ?? {};
  const isChecked = !plan.check || (stage?.is === "ended" && stage.outcome === "succeeded");
  return Boolean(plan.merge) && last?.stage.is === "ended" && outcomeOf(last) === "succeeded" && isChecked;
}

function stepOf(task: Task): TaskStatus["step"] {
  if (task.phase !== "active") return null;
  if (awaitsLanding(task)) return "land";
  const { step } = task.attempts.at(-1)?.steps.find(({ stage }) => stage.is === "running") ?? {};
  return step === undefined || step === "ready" || step === "sweep"
    ? "work"
    : step === "check"
      ? "check"
      : "prepare";
}

/**
 * Where the task's latest work has landed.
 * Opening a conversation only to look adds an attempt but no new work, so the landing before that attempt still counts.
 */
function landedOf(task: Task): LandedStatus | null {
  const since = task.reopened && isUntouched(task) ? task.reopened.afterAttempt : task.attempts.length;
  const own = task.landings.filter(({ attempt }) => attempt >= since);
  const landing = own.findLast(({ commit, previous }) => commit !== previous) ?? own.at(-1);
  if (!landing || task.next?.cause === "asked") return null;
  const { into, commit, previous, squashed, atMs } = landing;
  return { into, commit, squashed, moved: commit !== previous, at: isoTime(atMs) };
}

export function stepStatus(task: Task): Pick<TaskStatus, "step" | "check" | "merge" | "landed"> {
  const { check, merge } = task.plan;
  const rounds = () => ({ round: roundOf(task), rounds: roundsOf(task.plan) });
  return {
    step: stepOf(task),
    check: check ? rounds() : null,
    merge: merge ? { ...merge, ...rounds() } : null,
    landed: landedOf(task),
  };
}

/** The status of the attempt's check and landing. An attempt ends when the last of its steps does. */
export function laterSteps(attempt: Attempt): Pick<AttemptStatus, "check"> & Partial<AttemptStatus> {
  const { stage } = landOf(attempt) ?? {};
  return {
    ...checkStatus(attempt),
    ...(stage && { endedAt: stage.is === "ended" ? isoTime(stage.atMs) : null }),
  };
}

function checkStatus(attempt: Attempt): Pick<AttemptStatus, "check"> & Partial<AttemptStatus> {
  const { stage } = checkOf(attempt) ?? {};
  if (!stage) return { check: null };
  if (stage.is === "running") return { check: { outcome: null, exitCode: null }, endedAt: null };
  const { outcome, exitCode = outcome === "succeeded" ? 0 : null, atMs } = stage;
  return { check: { outcome, exitCode }, endedAt: isoTime(atMs) };
}

/** Such as "checking, round 1 of 3". It is "" for a task that is not running, or is simply at its work. */
export function describeStep({ step, check, merge, ready, attempts }: TaskStatus): string {
  if (!step) return "";
  if (ready !== undefined && attempts.at(-1)?.outcome) return "stopping";
  if (ready !== undefined && step === "work") return ready ? "ready" : "not ready yet";
  const count = check ?? merge;
  const round = count?.round ? `round ${count.round} of ${count.rounds}` : "";
  return [{ prepare: "preparing", work: "", check: "checking", land: "landing" }[step], round]
    .filter(Boolean)
    .join(", ");
}

/** Such as "landed on main as 0a1b2c3d", or "". */
export function describeLanding(landed: Omit<LandedStatus, "at"> | null): string {
  if (!landed) return "";
  const { into, commit, squashed, moved } = landed;
  return moved
    ? `landed on ${into}${squashed ? ", squashed," : ""} as ${commit.slice(0, 8)}`
    : `nothing new to land on ${into}`;
}

/** Tells a person who waits at a terminal why the task's agent is not there yet. */
export function checkNotice(task: Task): string | null {
  if (stepOf(task) === "check") return "Its check is running.";
  if (stepOf(task) === "land") return "Its work is landing.";
  const last = task.attempts.at(-1);
  const cause = task.next?.cause ?? (last?.stage.is === "starting" ? last.cause : null);
  if (!isRound(cause)) return null;
  return `${cause === "check" ? "Its check has failed" : "Its work could not land"}, so its agent is sent back.`;
}
