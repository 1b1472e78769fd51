import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lastOutput } from "../agents/last-output.js";
import { resultOf } from "../core/reopening.js";
import { lastRunBefore, needsResumeNote, resumeNote } from "../core/resume-note.js";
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
 * The results of a task's needs, by their ids. A model is given a command's output where it reported nothing, and
 * not the answer that it gave itself before a follow-up.
 */
export function resultsFor(
  store: RunStore,
  { id, followUp, givenResults = {} }: TaskSpec,
  kind: "reported" | "for-a-model",
): [id: string, result: string][] {
  const textOf = (need: Task | undefined): string => {
    if (need && kind === "for-a-model") return resultOrOutput(store, need);
    const result = resultOf(need);
    return result ? store.read(result) : "";
  };
  const { tasks } = store.state;
  const known = kind === "for-a-model" && followUp?.runId === null ? followUp.taskId : null;
  const own = (tasks.get(id)?.plan.needs ?? [])
    .filter((need) => need !== known)
    .map((need): [string, string] => [need, textOf(tasks.get(need))]);
  return [...Object.entries(givenResults), ...own];
}

/** Writes what an attempt is handed: its scratch folder, its resume note and its needs' results. */
export function writeHandover(store: RunStore, subject: Subject): Environment {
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
  return variables;
}
