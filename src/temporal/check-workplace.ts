import { rmSync } from "node:fs";
import { createRunFolder, newRunId } from "../journal/state-folder.js";
import { buildTeam } from "../team/build.js";
import { readUserApprovalMode } from "../team/user-config.js";
import type { Workplace } from "./local-team.js";

/**
 * Throws if this machine has a problem that would fail every task. It stores a trial run and removes it, since nothing
 * else shows that runs can be stored.
 */
export async function checkWorkplace(place: Workplace): Promise<void> {
  const runDir = createRunFolder(place.stateDir, {
    runId: newRunId(),
    team: buildTeam({ tasks: {} }, { ...place, allowEmpty: true }),
    userMode: await readUserApprovalMode(place.env),
    open: false,
    envNames: [],
  });
  rmSync(runDir, { recursive: true, force: true });
}
