import { realpathSync } from "node:fs";
import { type Adapter, programOf, roleOf, userArgs } from "../adapter.js";
import type { Dialect } from "./dialect.js";
import { START_RECORD } from "./entries.js";
import { writeOrder } from "./order.js";
import { acpMeter, acpReader, historyOf } from "./records.js";

/** The worker is paneward's client, and the agent is that client's child. */
export function acpAdapter(dialect: Dialect): Adapter {
  return {
    title: dialect.title ?? "The agent",
    versionsTried: dialect.versionsTried ?? "",
    findSaved({ cwd }, session) {
      const history = session.recordFile === null ? null : historyOf(session.recordFile);
      // From another folder, an agent finds no session, or goes on working in the old folder.
      return history?.isSaved && history.cwd === realpathSync(cwd) ? session : null;
    },
    newSession: () => null,
    invoke(attempt) {
      const { name, definition, work, attemptDir, mayRetry, attended, paneward } = attempt;
      writeOrder(attemptDir, {
        title: dialect.title ?? name,
        program: programOf(attempt),
        args: userArgs(attempt),
        model: work.model,
        role: roleOf(attempt),
        errors: definition.errors,
        mayRetry,
        attended: attended !== null,
      });
      return { argv: [...paneward, "acp"], env: {}, stdinFile: null, captureStdout: false };
    },
    reader: acpReader,
    meter: acpMeter,
    expectedCall: (choice) => dialect.expectedCall?.(choice) ?? null,
    sideRecord: START_RECORD,
    showsNoDialogs: true,
  };
}
