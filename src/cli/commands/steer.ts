import { harmlessLine } from "../../core/plain-text.js";
import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";

export default async function steer(invocation: Invocation): Promise<number> {
  const [taskId = "", ...words] = invocation.args;
  const text = words.join(" ");
  await chosenRun(invocation, "change").steer(taskId, text);
  return report(invocation, { taskId, text }, `The message is in the inbox of ${harmlessLine(taskId)}.`);
}
