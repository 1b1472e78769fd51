import { harmlessLine } from "../../core/plain-text.js";
import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";

export default async function approve(
  invocation: Invocation<{ always?: boolean; like?: string[] }>,
): Promise<number> {
  const { args, options } = invocation;
  const { always, like = [] } = options;
  const decisions = await chosenRun(invocation, "change live").approve(args, { always, like });
  const lines = [
    ...decisions.map(
      ({ id, taskId, mode }) => `Approved ${id}.${always ? ` The mode of ${taskId} is ${mode}.` : ""}`,
    ),
    ...like.map((rule) => `For the rest of this run, this rule allows calls: ${rule}`),
  ];
  return report(invocation, args.length === 1 ? decisions[0] : { decisions }, ...lines.map(harmlessLine));
}
