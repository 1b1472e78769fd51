import { type Invocation, report } from "../invocation.js";
import { operatorCommand, ownWorker, tell } from "../own-worker.js";

export default async function ask(invocation: Invocation): Promise<number> {
  const answered = await ownWorker(invocation).ask(invocation.args.join(" "), (id) =>
    tell(`Waiting for an answer: ${operatorCommand(invocation, "answer", id, "YOUR ANSWER")}`),
  );
  return report(invocation, answered, answered.answer);
}
