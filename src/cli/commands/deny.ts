import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";

export default async function deny(invocation: Invocation<{ reason?: string }>): Promise<number> {
  const { args, options } = invocation;
  const decisions = await chosenRun(invocation, "change live").deny(args, { reason: options.reason });
  const lines = decisions.map(({ id }) => `Denied ${id}.`);
  return report(invocation, args.length === 1 ? decisions[0] : { decisions }, ...lines);
}
