import { harmlessLine } from "../../core/plain-text.js";
import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";
import { meantTask } from "../meant-task.js";

export default async function steer(invocation: Invocation): Promise<number> {
  const [typed = "", ...words] = invocation.args;
  const text = words.join(" ");
  const run = chosenRun(invocation, "change live");
  const taskId = await meantTask(invocation, run, typed);
  await run.steer(taskId, text);
  return report(invocation, { taskId, text }, `The message is in the inbox of ${harmlessLine(taskId)}.`);
}
