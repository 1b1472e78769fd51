import {
  type ChildOutcome,
  childOutcomes,
  describeChildWorktree,
  questionReport,
} from "../broker/child-report.js";
import type { WorkerClient } from "../broker/worker-client.js";
import { fence, quoteCommand } from "../core/quote.js";
import type { ChildQuestion } from "../core/requests/schema.js";
import { EXIT, type Invocation, report } from "./invocation.js";
import { operatorCommand, tell } from "./own-worker.js";

/** A child that has not ended, and the questions for which its parent stopped waiting. */
type Unfinished = { id: string; status: "running"; questions: ChildQuestion[] };

/**
 * Waits for a child. Returns the questions that cut an agent's wait short, or an empty list once the child has ended.
 */
async function untilEnded(
  invocation: Invocation,
  worker: WorkerClient,
  id: string,
): Promise<ChildQuestion[]> {
  for (;;) {
    const { questions } = await worker.request("await-child", { id });
    // An agent sees a command's output only once the command has ended, so its wait must end to show a question.
    if (questions.length === 0 || (await worker.ownTask()).isAgent) return questions;
    for (const question of questions) {
      const remedy = operatorCommand(invocation, "answer", question.id, "YOUR ANSWER");
      tell(`Child task ${question.taskId} asks:\n${fence(question.text)}\n  → ${remedy}`);
    }
  }
}

function tellOfEnd({ id, status, error, worktree }: ChildOutcome, noun: string): void {
  if (worktree) tell(`${noun} ${id} worked in ${describeChildWorktree(worktree)}.`);
  if (status === "succeeded") return;
  tell(`${noun} ${id} did not succeed (${status}).${error ? ` ${error.message}\n  → ${error.remedy}` : ""}`);
}

/** Waits for a worker's children, prints their results, and gives the exit code. */
export async function awaitChildren(
  invocation: Invocation,
  worker: WorkerClient,
  ids: string[],
  documentOf: (children: (ChildOutcome | Unfinished)[]) => unknown,
): Promise<number> {
  for (const id of ids) {
    const questions = await untilEnded(invocation, worker, id);
    if (questions.length === 0) continue;
    report(invocation, documentOf([{ id, status: "running", questions }]));
    const waits = ids.map((child) => quoteCommand(["paneward", "add", child, "--wait"]));
    tell(questionReport(questions, `wait again with: ${waits.join("; ")}`));
    return EXIT.needsPerson;
  }
  const outcomes = await childOutcomes(worker.address.runDir, ids);
  return reportEnds(invocation, outcomes, documentOf(outcomes), "Child task");
}

/** Prints the results of tasks that were waited for, and gives the exit code. */
export function reportEnds(
  invocation: Invocation,
  outcomes: ChildOutcome[],
  document: unknown,
  noun: string,
): number {
  const results = outcomes.flatMap(({ result }) => (result === "" ? [] : result.replace(/\n$/, "")));
  report(invocation, document, ...results);
  for (const outcome of outcomes) tellOfEnd(outcome, noun);
  return outcomes.every(({ status }) => status === "succeeded") ? EXIT.success : EXIT.failed;
}
