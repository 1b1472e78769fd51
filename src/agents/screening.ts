// Deny rules also apply to calls that an agent does not ask permission for. So a run with deny rules screens every call
// before it runs.

import { existsSync, rmSync } from "node:fs";
import type { HoldOutcome } from "../broker/worker-api.js";
import { writeWhole } from "../os/files.js";
import type { Hook } from "./agent-hooks.js";
import { noteFile } from "./call-notes.js";
import { screeningRequestFor } from "./hold-request.js";

/** Gives the outcome of a call that a deny rule has stopped, and null for one that may go ahead. */
export async function screen(hook: Hook): Promise<HoldOutcome | null> {
  if (!hook.plan.screens) return null;
  const outcome = await hook.api.screen(screeningRequestFor(hook));
  if (outcome?.status === "approved") writeWhole(noteFile(hook, "approved"), "");
  else rmSync(noteFile(hook, "approved"), { force: true });
  return outcome?.status === "approved" ? null : outcome;
}

/** Whether a person approved this very call when it was screened, and so need not be asked again. */
export function takePass(hook: Hook): boolean {
  const file = noteFile(hook, "approved");
  if (!existsSync(file)) return false;
  rmSync(file);
  return true;
}
