// Deny rules also hold for calls that an agent does not ask about, so a run that has any sees each call first.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { HoldOutcome } from "../broker/worker-api.js";
import { sha256 } from "../core/digest.js";
import { writeWhole } from "../os/files.js";
import type { Hook } from "./agent-hooks.js";
import { screeningRequestFor } from "./hold-request.js";
import { textAt } from "./json.js";
import { callOf, inputOf } from "./tool-call.js";

/** An agent may add its reasons to a command's input when it comes to ask. */
function passFile({ attemptDir, input }: Hook): string {
  const call = callOf(input);
  return join(attemptDir, `approved-${sha256(textAt(call.input, "command") ?? inputOf(call)).slice(0, 24)}`);
}

/** Gives the outcome of a call that a deny rule has stopped, and null for one that may go ahead. */
export async function screen(hook: Hook): Promise<HoldOutcome | null> {
  const outcome = await hook.api.screen(screeningRequestFor(hook));
  if (outcome?.status === "approved") writeWhole(passFile(hook), "");
  else rmSync(passFile(hook), { force: true });
  return outcome?.status === "approved" ? null : outcome;
}

/** Whether a person approved this very call when it was screened, and so need not be asked again. */
export function takePass(hook: Hook): boolean {
  const file = passFile(hook);
  if (!existsSync(file)) return false;
  rmSync(file);
  return true;
}
