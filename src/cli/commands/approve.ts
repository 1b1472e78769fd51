import { harmlessLine } from "../../core/plain-text.js";
import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";

export default async function approve(invocation: Invocation<{ always?: boolean }>): Promise<number> {
  const { always } = invocation.options;
  const decision = await chosenRun(invocation, "change live").approve(invocation.args[0] ?? "", { always });
  const mode = always ? ` The mode of ${harmlessLine(decision.taskId)} is ${decision.mode}.` : "";
  return report(invocation, decision, `Approved ${decision.id}.${mode}`);
}
