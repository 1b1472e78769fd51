import type { Run } from "../../api/run.js";
import { codeOf } from "../../core/errors.js";
import type { Call, Question } from "../../core/state.js";
import type { Invocation } from "../invocation.js";
import { approvalLines, questionLines } from "../render/asks.js";
import { type Paint, painterFor } from "../render/style.js";
import { addressOf } from "../run-address.js";
import { readLines } from "./lines.js";
import type { Stay } from "./task-watch.js";

/** Approves or denies a call by the typed line. Null if the line is no decision, such as text meant for the agent. */
function decide(run: Run, id: string, line: string): Promise<unknown> | null {
  if (/^(y|yes|a|always)$/i.test(line)) return run.approve(id, { always: /^a/i.test(line) });
  const denial = /^no?(?:[\s,:]+(.+))?$/i.exec(line);
  return denial && run.deny(id, { reason: denial[1] });
}

/** Passes on a person's line as the decision or the answer. Null for a line that is neither. */
export function settle(run: Run, ask: Call | Question, line: string): Promise<unknown> | null {
  const sent = "key" in ask ? decide(run, ask.id, line) : line === "" ? null : run.answer(ask.id, line);
  return (
    sent?.catch((error) => {
      if (!["already_decided", "already_answered", "task_ended"].includes(codeOf(error) ?? "")) throw error;
    }) ?? null
  );
}

export function askLines(run: Run, ask: Call | Question, paint: Paint): string[] {
  const { approvals, questions } = run.inbox({ status: "pending" });
  const isIt = ({ id }: { id: string }): boolean => id === ask.id;
  return [
    ...approvals.filter(isIt).flatMap((call) => approvalLines(addressOf(run), call, paint)),
    ...questions.filter(isIt).flatMap((question) => questionLines(addressOf(run), question, paint)),
  ];
}

export function labelFor(ask: Call | Question): string {
  return "key" in ask ? "Allow it? (y)es, (a)lways, or (n)o with a reason: " : "Your answer: ";
}

/** Asks in this terminal about a held call or a question. `over` aborts once that is settled, here or elsewhere. */
export async function putToPerson(
  run: Run,
  { env }: Invocation,
  ask: Call | Question,
  over: AbortSignal,
): Promise<Stay> {
  process.stdout.write(`\n${askLines(run, ask, painterFor(process.stdout, env)).join("\n")}\n`);
  const lines = readLines(labelFor(ask), over);
  for await (const typed of lines) {
    const sent = settle(run, ask, typed.trim());
    if (sent) await sent;
    else lines.prompt();
  }
  return over.aborted ? "stays" : "left";
}
