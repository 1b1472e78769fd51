import { messageOf, PanewardError } from "../core/errors.js";
import { harmless } from "../core/plain-text.js";
import { EXIT, printJson, warn } from "./invocation.js";

/** Shows an error with its remedy, and gives the exit code. */
export function fail(error: unknown, json: boolean): number {
  const known = error instanceof PanewardError ? error : null;
  const problem = known?.toJSON() ?? {
    code: "internal",
    message: messageOf(error),
    remedy: "Run it again with PANEWARD_DEBUG=1 to see where this came from.",
  };
  if (json) printJson({ error: problem });
  else warn(harmless(`paneward: ${problem.message}${problem.remedy ? `\n  → ${problem.remedy}` : ""}`));
  if (process.env.PANEWARD_DEBUG && error instanceof Error) warn(String(error.stack));
  return known?.kind === "usage" ? EXIT.usage : EXIT.failed;
}
