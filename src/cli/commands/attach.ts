import { attachTerminal } from "../attach-terminal.js";
import { chosenRun } from "../chosen-run.js";
import { type Invocation, report, warn } from "../invocation.js";

export default async function attach(invocation: Invocation): Promise<number> {
  const [taskId = ""] = invocation.args;
  const screen = invocation.options.json ? process.stderr : process.stdout;
  const ending = await attachTerminal(chosenRun(invocation, "read live").dir, taskId, screen);
  warn(ending === "left" ? "\n[left; the worker goes on]" : "\n[the worker has ended]");
  return report(invocation, { taskId, ending });
}
