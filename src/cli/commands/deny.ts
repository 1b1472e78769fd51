import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";

export default async function deny(invocation: Invocation<{ reason?: string }>): Promise<number> {
  const { reason } = invocation.options;
  const decision = await chosenRun(invocation, "change live").deny(invocation.args[0] ?? "", { reason });
  return report(invocation, decision, `Denied ${decision.id}.`);
}
