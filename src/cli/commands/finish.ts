import { completeTurn } from "../../core/decide/agents.js";
import { harmlessLine } from "../../core/plain-text.js";
import { checkNotice } from "../../core/report/steps.js";
import { waitingOf } from "../../core/report/waiting.js";
import { hasEnded } from "../../core/select.js";
import { isHeard } from "../../core/stage.js";
import { type Invocation, warn } from "../invocation.js";
import { runWithTask } from "../run-with-task.js";
import { reportEnding } from "../talk/session.js";
import { TaskWatch } from "../talk/task-watch.js";

export default async function finish(invocation: Invocation): Promise<number> {
  const { run, taskId } = await runWithTask(invocation, invocation.args[0] ?? "");
  await run.finish(taskId);
  const watch = new TaskWatch(run, taskId);
  const { task, store } = watch;
  let told = "";
  const isOver = (): boolean => {
    const attempt = task.attempts.at(-1);
    if (hasEnded(task)) return true;
    const isEnding =
      attempt && task.phase === "active" && (!isHeard(attempt) || completeTurn(store.state, task, attempt));
    const checking = checkNotice(task);
    if (isEnding && !checking) return false;
    const waiting = waitingOf(store.state, task, Date.now());
    const why = waiting && waiting.on !== "person" ? `${waiting.message} ${waiting.remedy ?? ""}` : "";
    const line = checking ?? harmlessLine(`${taskId} ends when its agent's turn does. ${why}`.trim());
    if (line !== told) warn(line);
    told = line;
    return false;
  };
  await watch.until(isOver).finally(() => watch.close());
  return reportEnding(run, invocation, watch);
}
