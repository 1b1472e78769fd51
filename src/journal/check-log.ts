import { checkOf } from "../core/checks.js";
import type { Attempt } from "../core/state.js";
import { stepFile } from "./layout.js";

/** What stands between an attempt's own output and its check's. */
export function checkHeading({ attempt }: Attempt): string {
  return `\n[paneward: the check of attempt ${attempt}]\n`;
}

/** The log of the attempt's check, or null if none has started. */
export function checkLog(runDir: string, attempt: Attempt): string | null {
  const run = checkOf(attempt);
  return run ? stepFile(runDir, { ...attempt, ...run }, "log") : null;
}
