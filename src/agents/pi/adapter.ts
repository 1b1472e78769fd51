import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Adapter, type Invocation, programOf, userArgs } from "../adapter.js";
import { hasEntry } from "../files.js";
import type { AgentAttempt } from "../host.js";
import { textAt } from "../json.js";
import type { Plan } from "../plan.js";
import { pointerTo } from "../pointer.js";
import { piReader } from "./records.js";

function invoke(attempt: AgentAttempt, plan: Plan): Invocation {
  const { interactive, work } = attempt;
  // The build puts the extension beside the bundle that holds this code.
  const extension = fileURLToPath(new URL("pi-extension.js", import.meta.url));
  const argv = [
    ...programOf(attempt),
    ...(interactive ? [] : ["-p", "--mode", "json"]),
    // A path where nothing is saved starts a new session.
    ...["--session", plan.session?.recordFile ?? join(attempt.attemptDir, "pi-session.jsonl")],
    ...(work.model === null ? [] : ["--model", work.model]),
    ...userArgs(attempt),
    ...["--extension", extension],
    ...(interactive ? [pointerTo(plan.promptFile)] : []),
  ];
  return { argv, env: {}, stdinFile: interactive ? null : plan.promptFile, captureStdout: false };
}

export const pi: Adapter = {
  title: "pi",
  versionsTried: "1.10.0 and 0.73.1",
  findSaved: (_attempt, session) =>
    session.recordFile !== null &&
    hasEntry(session.recordFile, (entry) => textAt(entry, "message.role") === "user")
      ? session
      : null,
  newSession: () => null,
  invoke,
  reader: piReader,
};
