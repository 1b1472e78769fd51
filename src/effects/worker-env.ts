import { mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { AttemptKey } from "../core/events/index.js";
import { quoteCommand } from "../core/quote.js";
import type { Environment } from "../core/team.js";
import { ATTEMPT_VARIABLES } from "../core/worker-variables.js";
import { scratchFolder } from "../journal/layout.js";
import { markerOf } from "../journal/setup.js";
import type { RunStore } from "../journal/store.js";
import { writeWhole } from "../os/files.js";
import { withMarker } from "../os/marks.js";
import { describesPane } from "../surface/variables.js";
import { brokerSocket } from "../wire/socket-folder.js";

/** Variables that describe the caller's own terminal or shell. */
const SHELL_VARIABLES = /^(COLUMNS|LINES|_|OLDPWD|PWD|SHLVL)$/;

/** Variables that an outer run has given to one of its tasks. */
const TASK_VARIABLES = /^PANEWARD_(ITEM|OUTCOMES?|PORT_\w+)$/;

export function inheritedEnv(callerEnv: Environment): Environment {
  const keeps = (name: string): boolean =>
    !describesPane(name, callerEnv) &&
    ![SHELL_VARIABLES, ATTEMPT_VARIABLES, TASK_VARIABLES].some((kind) => kind.test(name));
  return Object.fromEntries(Object.entries(callerEnv).filter(([name]) => keeps(name)));
}

/** Writes the `paneward` that workers find on their PATH, and gives its folder. */
export function installCommand({ runDir, socketFolder }: RunStore, paneward: string[]): string {
  // PATH has no way to hold a folder with a colon in its name.
  const folder = join(runDir.includes(delimiter) ? socketFolder : runDir, "bin");

  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeWhole(join(folder, "paneward"), `#!/bin/sh\nexec ${quoteCommand(paneward)} "$@"\n`, { mode: 0o700 });
  return folder;
}

export function workerEnv(
  store: RunStore,
  key: AttemptKey,
  cwd: string,
  binFolder: string,
  base: Environment,
): Environment {
  return {
    ...withMarker(base, markerOf(store.socketFolder, key)),
    PWD: cwd,
    PATH: [binFolder, base.PATH ?? "/usr/local/bin:/usr/bin:/bin"].join(delimiter),
    PANEWARD_RUN_ID: store.runId,
    PANEWARD_RUN_DIR: store.runDir,
    PANEWARD_TASK_ID: key.taskId,
    PANEWARD_ATTEMPT: String(key.attempt),
    PANEWARD_SCRATCH: scratchFolder(store.runDir, key.taskId),
    PANEWARD_SOCKET: brokerSocket(store.socketFolder),
  };
}
