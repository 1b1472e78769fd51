import { unspent } from "../initial-state.js";
import { isHeard } from "../stage.js";
import { restate, setPhase } from "../task-index.js";
import type { Folders, TaskScope } from "./folder.js";
import { afterVerdict } from "./stage.js";

export const serviceFolders: Folders<"service.ready" | "service.released" | "service.recalled", TaskScope> = {
  "service.ready": ({ state, task }) => {
    if (task.phase === "active") restate(state, task, { serving: true });
  },
  "service.released": ({ state, task }) => {
    const attempt = task.attempts.at(-1);
    if (task.phase !== "active" || !attempt || !isHeard(attempt)) return;
    const verdict = { outcome: "succeeded", result: null, failure: null, lostTo: null } as const;
    attempt.stage = afterVerdict(attempt.stage, verdict);
    if (!attempt.hangUp?.continues) attempt.hangUp = null;
    restate(state, task, { serving: false });
  },
  "service.recalled": ({ state, task }) => {
    if (task.phase !== "succeeded") return;
    Object.assign(task, { spent: unspent(), next: { cause: "asked", dueAtMs: null } });
    setPhase(state, task, "queued");
  },
};
