import type { Run } from "../../api/run.js";
import { codeOf } from "../../core/errors.js";
import type { Call, Question } from "../../core/state.js";
import type { Invocation } from "../invocation.js";
import { approvalLines, questionLines } from "../render/asks.js";
import { painterFor } from "../render/style.js";
import { addressOf } from "../run-address.js";
import { readLines } from "./lines.js";
import type { Stay } from "./task-watch.js";

/** Null for a line that decides nothing, such as the rest of what was being typed to the agent. */
function decide(run: Run, id: string, line: string): Promise<unknown> | null {
  if (/^(y|yes|a|always)$/i.test(line)) return run.approve(id, { always: /^a/i.test(line) });
  const denial = /^no?(?:[\s,:]+(.+))?$/i.exec(line);
  return denial && run.deny(id, { reason: denial[1] });
}

/** Asks in this terminal about a held call or a question. `over` aborts once that is settled, here or elsewhere. */
export async function putToPerson(
  run: Run,
  { env }: Invocation,
  ask: Call | Question,
  over: AbortSignal,
): Promise<Stay> {
  const paint = painterFor(process.stdout, env);
  const { approvals, questions } = run.inbox({ status: "pending" });
  const isIt = ({ id }: { id: string }): boolean => id === ask.id;
  const shown = [
    ...approvals.filter(isIt).flatMap((call) => approvalLines(addressOf(run), call, paint)),
    ...questions.filter(isIt).flatMap((question) => questionLines(addressOf(run), question, paint)),
  ];
  process.stdout.write(`\n${shown.join("\n")}\n`);
  const isCall = "key" in ask;
  const lines = readLines(
    isCall ? "Allow it? (y)es, (a)lways, or (n)o with a reason: " : "Your answer: ",
    over,
  );
  for await (const typed of lines) {
    const line = typed.trim();
    const sent = isCall ? decide(run, ask.id, line) : line && run.answer(ask.id, line);
    if (!sent) lines.prompt();
    else
      await sent.catch((error) => {
        if (!["already_decided", "already_answered", "task_ended"].includes(codeOf(error) ?? "")) throw error;
      });
  }
  return over.aborted ? "stays" : "left";
}
