import type { AttemptStatus, TaskStatus } from "../core/report/types.js";
import type { ErrorClass } from "../core/team.js";

export type TierReason = ErrorClass | "timeout" | "failed" | "host_agent_required" | "prompt_file_missing";

export interface TierAttempt {
  tier: string;
  ok: boolean;
  reason: TierReason | null;
}

/** What `paneward dispatch` prints. `exitCode` is the exit code of that command. */
export interface DispatchOutcome {
  ok: boolean;
  /** The tier that served the prompt, whether or not the work succeeded. */
  tierUsed: string | null;
  attempts: TierAttempt[];
  /** The agent's final text, or what went wrong. */
  output: string;
  exitCode: number;
}

export function unserved(attempts: TierAttempt[], output: string, exitCode: number): DispatchOutcome {
  return { ok: false, tierUsed: null, attempts, output, exitCode };
}

function tierAttempt({ agent = "", outcome, errorClass }: AttemptStatus): TierAttempt {
  if (outcome === "succeeded") return { tier: agent, ok: true, reason: null };
  return { tier: agent, ok: false, reason: errorClass ?? (outcome === "timed_out" ? "timeout" : "failed") };
}

export function outcomeOf(task: TaskStatus, lastOutput: string): DispatchOutcome {
  // A tier that was interrupted and resumed gets one entry, which shows how its last attempt ended.
  const attempts = task.attempts
    .filter(({ agent }, index) => agent !== task.attempts[index + 1]?.agent)
    .map(tierAttempt);
  const tierUsed = attempts.at(-1)?.tier ?? null;
  if (task.status === "succeeded")
    return { ok: true, tierUsed, attempts, output: task.result ?? "", exitCode: 0 };
  const trouble = task.error?.message ?? "";
  if (task.status !== "failed") return unserved(attempts, trouble, task.status === "cancelled" ? 130 : 2);
  return { ok: false, tierUsed, attempts, output: task.result || lastOutput || trouble, exitCode: 1 };
}
