import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { AgentFailure } from "../core/agent-signals.js";
import { sha256 } from "../core/digest.js";
import { ATTEMPT_VARIABLES, MARKERS_VARIABLE } from "../core/worker-variables.js";
import { writeWhole } from "../os/files.js";
import { parseObject } from "../wire/lines.js";
import { runPreflight } from "./check.js";
import { failure } from "./classify.js";
import { readEnd } from "./files.js";
import type { AgentAttempt } from "./host.js";
import { textAt } from "./json.js";
import { LIFETIME_MS } from "./memo.js";

const ENTRY_BYTES = 16 * 1024;

/** A caller who has since set a key, or changed the agent, gets a preflight of their own. */
function keyOf({ name, definition, cwd, env, runDir }: AgentAttempt): string {
  const lasting = Object.entries(env)
    .filter(([variable]) => !ATTEMPT_VARIABLES.test(variable) && variable !== MARKERS_VARIABLE)
    .map(([variable, value]) => `${variable}=${value.replaceAll(runDir, "")}`);
  return sha256(JSON.stringify([name, definition, cwd, lasting.sort()]));
}

function dropExpired(folder: string): void {
  for (const file of readdirSync(folder).map((name) => join(folder, name))) {
    const madeAtMs = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - madeAtMs >= LIFETIME_MS) rmSync(file, { force: true });
  }
}

/** Runs an agent's preflight, unless another run has left a recent outcome in `folder`. */
export async function sharedPreflight(attempt: AgentAttempt, folder: string): Promise<AgentFailure | null> {
  if (attempt.definition.preflight === null) return null;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  dropExpired(folder);
  const file = join(folder, keyOf(attempt));
  const known = parseObject(readEnd(file, ENTRY_BYTES));
  if (known) {
    const message = textAt(known, "failure.message");
    const notice = `That outcome is from a recent dispatch. To check again now, remove ${file}`;
    return message === null ? null : failure(`${message}\n${notice}`, "preflight_failed");
  }
  const outcome = await runPreflight(attempt);
  writeWhole(file, JSON.stringify({ failure: outcome }));
  return outcome;
}
