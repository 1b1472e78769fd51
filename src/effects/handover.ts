import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lastOutput } from "../agents/last-output.js";
import { counterpartIn, endingsFor, worstOf } from "../core/outcomes.js";
import { resultText } from "../core/report/groups.js";
import { lastRunBefore, needsResumeNote, resumeNote } from "../core/resume-note.js";
import { forerunnersOf, hasMembers, needsOf, requireTask } from "../core/select.js";
import type { Task } from "../core/state.js";
import type { Environment, TaskSpec } from "../core/team.js";
import { attemptFile, scratchFolder } from "../journal/layout.js";
import { resultOrOutput } from "../journal/output.js";
import type { RunStore } from "../journal/store.js";
import type { Subject } from "./context.js";

const NOTE_OUTPUT_LINES = 40;

export function resumeNoteOf(
  store: RunStore,
  { task, attempt }: Pick<Subject, "task" | "attempt">,
): string | null {
  if (!needsResumeNote(task, attempt)) return null;
  const earlier = lastRunBefore(task, attempt.attempt);
  return resumeNote(
    store.state,
    task,
    attempt,
    earlier ? lastOutput(store, earlier, NOTE_OUTPUT_LINES).join("\n") : "",
  );
}

/**
 * The results of the tasks that this task needs or comes after, by their ids. With `for-a-model`, a command that
 * reported no result gives its output instead. A follow-up's model is also not given its own earlier answer.
 */
export function resultsFor(
  store: RunStore,
  { id, followUp, member, givenResults = {} }: TaskSpec,
  kind: "reported" | "for-a-model",
): [id: string, result: string][] {
  const { state, read } = store;
  const task = requireTask(state, id);
  const isForModel = kind === "for-a-model";
  const entryOf = (other: Task): [string, string] => [
    other.plan.id,
    isForModel ? resultOrOutput(store, other) : (resultText(state, other, read) ?? ""),
  ];
  const known = isForModel && followUp?.runId === null ? followUp.taskId : null;
  // A group's task is not given the result that its item came from, or every task would get the whole list of items.
  const own = [...needsOf(state, task), ...forerunnersOf(state, task)]
    .filter(({ plan }) => plan.id !== known && plan.id !== member?.from && !plan.service)
    .map((other) => counterpartIn(state, other, task))
    .flatMap((other) =>
      hasMembers(other) ? [...needsOf(state, other), ...(isForModel ? [] : [other])] : [other],
    );
  return [...Object.entries(givenResults), ...own.map(entryOf)];
}

/** Writes what an attempt is handed: its scratch folder, its resume note, and what came of earlier tasks. */
export function writeHandover(store: RunStore, subject: Omit<Subject, "signal">): Environment {
  const { attempt } = subject;
  const variables: Environment = {};
  mkdirSync(scratchFolder(store.runDir, attempt.taskId), { recursive: true, mode: 0o700 });

  const note = resumeNoteOf(store, subject);
  if (note !== null) {
    variables.PANEWARD_RESUME_NOTE = attemptFile(store.runDir, attempt, "resume.md");
    writeFileSync(variables.PANEWARD_RESUME_NOTE, note, { mode: 0o600 });
  }
  const results = resultsFor(store, subject.spec, "reported");
  if (results.length > 0) {
    const folder = attemptFile(store.runDir, attempt, "results");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const [id, result] of results) writeFileSync(join(folder, id), result, { mode: 0o600 });
    variables.PANEWARD_RESULTS = folder;
  }
  if (subject.task.plan.after) {
    const endings = endingsFor(store.state, subject.task);
    variables.PANEWARD_OUTCOME = worstOf(endings);
    variables.PANEWARD_OUTCOMES = attemptFile(store.runDir, attempt, "outcomes.json");
    writeFileSync(variables.PANEWARD_OUTCOMES, `${JSON.stringify(endings, null, 2)}\n`, { mode: 0o600 });
  }
  return variables;
}
