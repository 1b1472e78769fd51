import * as z from "zod/mini";
import { type Check, type Command, DEFAULT_ROUNDS, type TaskSpec } from "../core/team.js";
import { type Draft, placeOfKey, type Scope } from "./draft.js";
import type { Field } from "./field.js";
import { sectionOf } from "./mapping.js";
import { command } from "./process-fields.js";
import { timeLimit, wholeNumber } from "./scalars.js";

const checkSection = sectionOf(
  {
    run: [command, "The command. A string runs in the task's shell; a list is an argv."],
    rounds: [wholeNumber(0), `How many times the agent is sent back. Default: ${DEFAULT_ROUNDS}.`],
    timeout: [timeLimit, "How long one check may take. Default: the task's timeout."],
  },
  { example: "run: npm test", shortFor: "run", synonyms: { command: "run", cmd: "run", retries: "rounds" } },
);

export const check: Field<{ run?: Command; rounds?: number; timeout?: number | null } | false> = {
  schema: () => z.union([checkSection.schema(), z.literal(false)]),
  read(value, name, reading) {
    if (value.kind === "scalar" && value.data === false) return false;
    if (value.kind === "scalar" && value.data === true)
      return reading.problems.add(
        value.line,
        `${name} is true, not a command.`,
        "Write one: check: npm test",
      );
    const section = checkSection.read(value, name, reading);
    const isBroken = section?.hasUnknownKey || (section?.entries.run && section.values.run === undefined);
    return isBroken ? undefined : section?.values;
  },
};

/** A task's check. Keys that the task leaves out are taken from the check in `defaults`. */
export function checkFor(
  draft: Draft,
  { work, worktree, timeoutMs }: Pick<TaskSpec, "work" | "worktree" | "timeoutMs">,
  scope: Scope,
): { check?: Check } {
  const [own, shared] = [draft.values.check, scope.defaults.values.check];
  if (!(own ?? shared)) return {};
  const { run, rounds = DEFAULT_ROUNDS, timeout = timeoutMs } = { ...shared, ...own };
  const { name, line } = placeOfKey(draft, "check", scope);
  if (run === undefined) {
    // `defaults` may give only the rounds or the timeout, for the tasks that have a check.
    if (own) scope.problems.add(line, `${name} names no command.`, "Add run: COMMAND to it.");
    return {};
  }
  if (work.kind === "job" && worktree) {
    const message = `${name} would run here, and cannot see the worktree of the job ${draft.id}.`;
    scope.problems.add(
      line,
      message,
      "Make the check part of the job's work, and give the task check: false.",
    );
  }
  return { check: { run, rounds: work.kind === "agent" ? rounds : 0, timeoutMs: timeout } };
}
