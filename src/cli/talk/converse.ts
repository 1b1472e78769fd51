import { AGENTS } from "../../agents/registry.js";
import { builtInAgentOf } from "../../api/own-ui.js";
import type { Run } from "../../api/run.js";
import { hasOwnUi } from "../../core/attendance.js";
import { codeOf } from "../../core/errors.js";
import { harmlessLine } from "../../core/plain-text.js";
import { checkNotice } from "../../core/report/steps.js";
import { waitingOf } from "../../core/report/waiting.js";
import { hasEnded, pendingAsks } from "../../core/select.js";
import { isHeard } from "../../core/stage.js";
import type { Attempt, Call, Question } from "../../core/state.js";
import { awaitedIds } from "../../core/task-index.js";
import { attachTerminal } from "../attach-terminal.js";
import { type Invocation, warn } from "../invocation.js";
import { chat } from "./chat.js";
import { putToPerson } from "./put-to-person.js";
import type { Stay, TaskWatch } from "./task-watch.js";

/** The call or question that the agent is waiting on, if the agent's own UI does not show it. */
function hiddenAsk({ store, task }: TaskWatch, attempt: Attempt): Call | Question | undefined {
  const agent = builtInAgentOf(store, task);
  const asksItself = agent !== null && AGENTS[agent].asksInOwnUi && hasOwnUi(attempt);
  return agent ? pendingAsks(task).find((ask) => !(asksItself && "key" in ask)) : undefined;
}

async function show(run: Run, invocation: Invocation, watch: TaskWatch, attempt: Attempt): Promise<Stay> {
  const ask = hiddenAsk(watch, attempt);
  if (ask)
    return watch.during(
      () => ask.status === "pending",
      (over) => putToPerson(run, invocation, ask, over),
    );
  if (builtInAgentOf(watch.store, watch.task) && !hasOwnUi(attempt)) {
    const goesOn = (): boolean => isHeard(attempt) && !hiddenAsk(watch, attempt);
    return watch.during(goesOn, (over) => chat(run, attempt, over));
  }
  // The attachment goes on after the attempt's verdict, because the keeper still has the last output to show.
  const attach = async (over: AbortSignal): Promise<Stay> => {
    const ending = await attachTerminal(run.dir, attempt.taskId, process.stdout, over).catch((error) => {
      if (codeOf(error) !== "no_live_worker") throw error;
    });
    if (ending === "left") return "left";
    if (!over.aborted) await watch.until(() => !isHeard(attempt));
    return "stays";
  };
  return watch.during(() => !hiddenAsk(watch, attempt), attach);
}

/** Keeps a person with a task, from attempt to attempt, until it ends or they leave. */
export async function converse(
  run: Run,
  invocation: Invocation,
  watch: TaskWatch,
): Promise<"left" | "ended"> {
  const { task, store } = watch;
  const liveAttempt = (): Attempt | undefined =>
    task.attempts.find((attempt) => attempt.process && isHeard(attempt));
  let told: string | undefined;
  const isReady = (): boolean => {
    if (hasEnded(task) || liveAttempt()) return true;
    const needs = awaitedIds(store.state, task);
    const why =
      waitingOf(store.state, task, Date.now())?.message ??
      checkNotice(task) ??
      (needs.length > 0 ? `It starts after ${needs.join(", ")}.` : told);
    if (why && why !== told) warn(harmlessLine(`[${why} Ctrl-C leaves]`));
    told = why;
    return false;
  };
  for (;;) {
    await watch.until(isReady);
    const attempt = liveAttempt();
    if (!attempt) return "ended";
    if ((await show(run, invocation, watch, attempt)) === "left") return "left";
  }
}
