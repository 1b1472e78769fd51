import type { TurnEnded } from "../core/agent-signals.js";
import { followAttempt, watchRecords } from "./follow.js";
import type { Plan } from "./plan.js";
import { AGENTS } from "./registry.js";
import { isOvertaken, turnEndOf } from "./turn-end.js";

/**
 * Waits until the turn whose answer is in the last mark is over. Returns null if the agent goes on instead. A live
 * runner detects the same end by itself. This is for when no runner is alive and no further hook will run.
 */
export async function awaitRest(attemptDir: string, plan: Plan): Promise<TurnEnded | null> {
  if (plan.adapter === "command") return null;
  const adapter = (await AGENTS[plan.adapter].loadAdapter()).createAdapter();
  const follower = followAttempt(adapter, attemptDir);
  const { marks, session } = follower.catchUp();
  const markCount = marks.length;
  const over = new AbortController();
  let lagTimer: NodeJS.Timeout | undefined;
  let patience: NodeJS.Timeout | undefined;
  try {
    return await new Promise((resolve) => {
      const look = (): void => {
        clearTimeout(lagTimer);
        const known = follower.catchUp();
        const found = turnEndOf(adapter, known);
        if (known.marks.length > markCount || !known.marks.at(-1)?.answer || isOvertaken(known))
          resolve(null);
        else if (found && found.sureAtMs <= Date.now()) resolve(found.end);
        else if (found) lagTimer = setTimeout(look, found.sureAtMs - Date.now());
      };
      patience = setTimeout(resolve, plan.patienceSeconds * 1000, null);
      watchRecords(adapter, attemptDir, look, over.signal)(session?.recordFile ?? null);
      look();
    });
  } finally {
    over.abort();
    clearTimeout(lagTimer);
    clearTimeout(patience);
  }
}
