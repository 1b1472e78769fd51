import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";

export default async function answer(invocation: Invocation): Promise<number> {
  const [id = "", ...words] = invocation.args;
  const text = words.join(" ");
  await chosenRun(invocation, "change live").answer(id, text);
  return report(invocation, { id, answer: text }, `Answered ${id}.`);
}
