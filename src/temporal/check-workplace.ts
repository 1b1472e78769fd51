import { rmSync } from "node:fs";
import { createRunFolder, newRunId } from "../journal/state-folder.js";
import { buildTeam } from "../team/build.js";
import { readUserApprovalMode } from "../team/user-config.js";
import type { Workplace } from "./local-team.js";

/** Throws what would fail every task on this machine. Only storing a run shows that one can be stored. */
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
