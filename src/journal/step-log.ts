import { checkOf, faultOf, landOf } from "../core/checks.js";
import type { StepRun } from "../core/fold/steps.js";
import type { Attempt } from "../core/state.js";
import { attemptFile } from "./layout.js";

/** The steps after the work that have output to show, in their order. */
export const LOGGED_STEPS = ["check", "land"] as const;
export type LoggedStep = (typeof LOGGED_STEPS)[number];

const STEP_NOUNS = { check: "check", land: "landing" };

/** The heading that is shown before a step's output. */
export function stepHeading({ attempt }: Attempt, step: LoggedStep): string {
  return `\n[paneward: the ${STEP_NOUNS[step]} of attempt ${attempt}]\n`;
}

/** The log of one of the attempt's steps, or null if that step has not started. */
export function stepLog(runDir: string, attempt: Attempt, step: LoggedStep): string | null {
  return attempt.steps.some((run) => run.step === step) ? attemptFile(runDir, attempt, `${step}.log`) : null;
}

/**
 * The check or landing whose output to show instead of the work's: one that is running, or whose command has failed.
 */
export function stepInView(attempt: Attempt): (StepRun & { step: LoggedStep }) | null {
  const [check, land] = [checkOf(attempt), landOf(attempt)];
  if (land && (land.stage.is === "running" || /^(check|setup)_failed$/.test(land.stage.error?.code ?? "")))
    return { ...land, step: "land" };
  return check && (check.stage.is === "running" || faultOf(attempt)) ? { ...check, step: "check" } : null;
}
