import { harmlessLine } from "../../core/plain-text.js";
import type { RunAddress } from "../../core/quote.js";
import { type TaskSpec, toArgv } from "../../core/team.js";
import type { MendOrder } from "../../workspace/landing/mend.js";
import type { LandOrder } from "../../workspace/landing/order.js";
import type { Subject } from "../context.js";
import { checkSetting } from "./check.js";
import type { StepCommand } from "./command.js";

const LONGEST_TITLE = 72;

/** The commit message for work that the task left uncommitted. */
function titleOf({ id, work }: TaskSpec): string {
  const [line = ""] = work.kind === "agent" ? work.prompt.trim().split(/\n|(?<=\w)\.(?:\s|$)/) : [];
  const letters = [...harmlessLine(line.replace(/^#+\s*/, ""))];
  if (letters.length === 0) return `Work of task ${id}`;
  const subject = letters.slice(0, LONGEST_TITLE - 1).join("");
  return `${letters.length > LONGEST_TITLE ? `${subject}…` : letters.join("")}\n\nWork of task ${id}.`;
}

/** The order to land a task, built from the task's keys. */
export function landOrderOf(
  { runDir, runId }: RunAddress,
  { attempt, spec }: Omit<Subject, "signal">,
): LandOrder {
  const { check, worktree, merge, shell, timeoutMs } = spec;
  return {
    ...{ runDir, runId, taskId: spec.id, attempt: attempt.attempt },
    into: merge?.into ?? null,
    squash: merge?.squash ?? false,
    message: null,
    title: titleOf(spec),
    copy: worktree?.copy ?? [],
    setup: worktree?.setup ? { argv: toArgv(worktree.setup, shell), timeoutMs } : null,
    check: check ? { argv: toArgv(check.run, shell), timeoutMs: check.timeoutMs } : null,
  };
}

export const land: StepCommand = (context, subject, problemFile) => ({
  argv: [
    ...context.paneward,
    "step",
    "land",
    problemFile,
    JSON.stringify(landOrderOf(context.store, subject)),
  ],
  cwd: "/",
  env: checkSetting(context, subject).env,
  // A landing may wait for its turn without limit. The set-up and the check each have their own timeout.
  timeoutMs: null,
});

export const mend: StepCommand = ({ store: { runDir, runId }, paneward, env }, { spec }, problemFile) => {
  const order: MendOrder = { runDir, runId, taskId: spec.id, isGone: true };
  return {
    argv: [...paneward, "step", "mend", problemFile, JSON.stringify(order)],
    cwd: "/",
    env: env(),
    timeoutMs: null,
  };
};
