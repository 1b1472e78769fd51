import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lastRunBefore, needsResumeNote, resumeNote } from "../core/resume-note.js";
import type { Environment } from "../core/team.js";
import { attemptFile, scratchFolder } from "../journal/layout.js";
import { lastOutput } from "../journal/output.js";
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

/** Writes what an attempt is handed: its scratch folder, its resume note and its needs' results. */
export function writeHandover(store: RunStore, subject: Subject): Environment {
  const { task, attempt } = subject;
  const variables: Environment = {};
  mkdirSync(scratchFolder(store.runDir, attempt.taskId), { recursive: true, mode: 0o700 });

  const note = resumeNoteOf(store, subject);
  if (note !== null) {
    variables.PANEWARD_RESUME_NOTE = attemptFile(store.runDir, attempt, "resume.md");
    writeFileSync(variables.PANEWARD_RESUME_NOTE, note, { mode: 0o600 });
  }
  if (task.plan.needs.length > 0) {
    const folder = attemptFile(store.runDir, attempt, "results");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const id of task.plan.needs) {
      const result = store.state.tasks.get(id)?.attempts.at(-1)?.result;
      writeFileSync(join(folder, id), result ? store.read(result) : "", { mode: 0o600 });
    }
    variables.PANEWARD_RESULTS = folder;
  }
  return variables;
}
