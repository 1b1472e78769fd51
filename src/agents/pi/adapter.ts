import { readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeWhole } from "../../os/files.js";
import { parseObject } from "../../wire/lines.js";
import { type Adapter, type Invocation, programOf, userArgs } from "../adapter.js";
import { hasEntry } from "../files.js";
import type { AgentAttempt, AgentSession } from "../host.js";
import { textAt } from "../json.js";
import type { Plan } from "../plan.js";
import { pointerArgs } from "../pointer.js";
import { expectedPiCall } from "./model.js";
import { piMeter, piReader } from "./records.js";
import { writeSdkExtension } from "./sdk-extension.js";
import { STATES_FILE } from "./states.js";

const ownRecord = ({ attemptDir }: AgentAttempt): string => join(attemptDir, "pi-session.jsonl");

/**
 * pi works in the folder that its session's first line names. So a session from another folder is continued in a copy
 * whose first line is changed.
 */
function findSaved(attempt: AgentAttempt, session: AgentSession): AgentSession | null {
  const { recordFile } = session;
  if (recordFile === null || !hasEntry(recordFile, (entry) => textAt(entry, "message.role") === "user"))
    return null;
  const [first = "", ...rest] = readFileSync(recordFile, "utf8").split("\n");
  const header = parseObject(first);
  const cwd = realpathSync(attempt.cwd);
  if (typeof header?.cwd !== "string" || header.cwd === cwd) return session;
  const moved = [JSON.stringify({ ...header, cwd }), ...rest].join("\n");
  return { ...session, recordFile: writeWhole(ownRecord(attempt), moved) };
}

function invoke(attempt: AgentAttempt, plan: Plan): Invocation {
  const { interactive, work } = attempt;
  // The extension is in the same folder as the `paneward` command.
  const extension = join(dirname(attempt.paneward.at(-1) ?? ""), "pi-extension.js");
  const argv = [
    ...programOf(attempt),
    ...(interactive ? [] : ["-p", "--mode", "json"]),
    // A path where nothing is saved starts a new session.
    ...["--session", plan.session?.recordFile ?? ownRecord(attempt)],
    ...(work.model === null ? [] : ["--model", work.model]),
    ...userArgs(attempt),
    ...["--extension", extension],
    ...["--extension", writeSdkExtension(attempt)],
    ...(interactive ? pointerArgs(plan) : []),
  ];
  return { argv, env: {}, stdinFile: interactive ? null : plan.promptFile, captureStdout: false };
}

export const createAdapter = (): Adapter => ({
  title: "pi",
  versionsTried: "1.10.0 and 0.73.1",
  findSaved,
  newSession: () => null,
  invoke,
  reader: piReader,
  meter: piMeter,
  expectedCall: expectedPiCall,
  sideRecord: STATES_FILE,
});
