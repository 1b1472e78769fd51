import * as z from "zod/mini";
import { formatBytes, LIMITS } from "../core/limits.js";
import { APPROVAL_MODES, LOSS_POLICIES } from "../core/team.js";
import { branchName } from "./branch-name.js";
import { taskBudget } from "./budget.js";
import { check } from "./check.js";
import { each } from "./each.js";
import { type Field, listOf, nonEmpty, refine } from "./field.js";
import { entriesOf, type Keys, type Section, sectionOf } from "./mapping.js";
import { merge } from "./merge.js";
import { argumentList, command, path, shell, variables } from "./process-fields.js";
import { toJson } from "./reader/value.js";
import { ready } from "./ready.js";
import { duration, flag, oneOf, timeLimit, trimmed, wholeNumber, words } from "./scalars.js";

export const lossPolicy = oneOf(LOSS_POLICIES);
export const approvalMode = oneOf(APPROVAL_MODES);

const taskId: Field<string> = { ...trimmed, schema: () => z.union([z.string(), z.number()]) };

const prompt = refine(words, (typed, value, name, { problems }) => {
  if (Buffer.byteLength(typed) <= LIMITS.promptBytes) return typed;
  const message = `${name} is over the limit of ${formatBytes(LIMITS.promptBytes)} for a prompt.`;
  return problems.add(value.line, message, "Put the material in files, and name them in the prompt.");
});

const tiers = refine(nonEmpty(listOf(trimmed)), (names) => names.flatMap((name) => name.split(/\s*,\s*/)));

const jobOptions: Field<Record<string, unknown>> = {
  schema: () => z.record(z.string(), z.unknown()),
  read: (value, name, reading) =>
    entriesOf(value, name, reading, "key: value") &&
    (toJson(value, reading.problems) as Record<string, unknown>),
};

const jobSection = sectionOf(
  {
    provider: [trimmed, "A name from jobProviders, or temporal."],
    options: [jobOptions, "Passed to the provider as they are."],
  },
  { example: "provider: temporal", shortFor: "provider" },
);

const job: Field<{ provider: string; options: Record<string, unknown> } | false> = {
  schema: () => z.union([jobSection.schema(), z.literal(false)]),
  read(value, name, reading) {
    if (value.kind === "scalar" && value.data === false) return false;
    const section = jobSection.read(value, name, reading);
    const { provider, options = {} } = section?.values ?? {};
    if (provider !== undefined) return { provider, options };
    if (section?.entries.provider) return undefined;
    return reading.problems.add(value.line, `${name} names no provider.`, "Add provider: NAME to it.");
  },
};

const WORKTREE_KEYS = {
  from: [taskId, "The task whose work this one starts from, committed or not. Implies needs."],
  base: [trimmed, "The git revision to start from. Default: HEAD."],
  branch: [branchName, "The name of the new branch. Default: paneward/RUN/TASK."],
  copy: [listOf(trimmed), "Untracked files to copy from the checkout, as patterns like those of .gitignore."],
  setup: [command, "A command that runs once in the new worktree, before the work."],
} as const satisfies Keys;

const worktreeSection = refine(
  sectionOf(WORKTREE_KEYS, { example: "from: TASK" }),
  (section, value, name, { problems }) =>
    section.entries.from && section.entries.base
      ? problems.add(
          value.line,
          `${name} has both from and base, and can start from only one.`,
          "Remove one of them.",
        )
      : section,
);

const worktree: Field<boolean | Section<typeof WORKTREE_KEYS>["values"]> = {
  schema: () => z.union([flag.schema(), worktreeSection.schema()]),
  read: (value, name, reading) =>
    value.kind === "mapping"
      ? worktreeSection.read(value, name, reading)?.values
      : flag.read(value, name, reading),
};

const DEFAULT_KEYS = {
  run: [command, "A command. A string runs in the task's shell; a list is an argv."],
  shell: [shell, "The program that runs the task's string commands, given -c. Default: sh."],
  result: [
    oneOf(["reported", "stdout"]),
    "With stdout, a command's standard output is its result. Default: reported, by paneward done.",
  ],
  agent: [
    tiers,
    "The coding agent: claude, codex, pi, gemini, opencode, qwen or a name from agents. A list is tried in order.",
  ],
  prompt: [prompt, "What the agent or job is asked to do."],
  promptFile: [path, "A file that holds the prompt, relative to the team file."],
  model: [trimmed, "The model, by the agent's own name for it."],
  role: [trimmed, "One of the agent's named roles."],
  maxTurns: [wholeNumber(1), "The most turns that the agent may take, where it has such a limit."],
  args: [argumentList, "More arguments for the agent's program."],
  interactive: [flag, "True: the agent stays open between turns, until a person ends it. Default: false."],
  job: [job, "Hand the task to an external job provider. False opts out of a job in defaults."],
  needs: [listOf(taskId), "The tasks that must succeed first. If one fails, this task is skipped."],
  cwd: [path, "The folder to work in, relative to the team file. It must exist."],
  env: [variables, "Variables on top of the team's."],
  timeout: [timeLimit, "How long an attempt may take, such as 10m. Default: none."],
  grace: [duration, "How long the task's processes have from SIGTERM to SIGKILL. Default: 2s."],
  check: [check, "A command that must succeed for the task to. False opts out of a check in defaults."],
  budget: [
    taskBudget,
    "The most that the task's agents and children may use. False opts out of one in defaults.",
  ],
  retries: [wholeNumber(0), "How many times a failed task is tried again. Default: 0."],
  visible: [flag, "False: never take a pane. Default: true."],
  tty: [flag, "True: get a terminal even when headless. Default: false."],
  onSurfaceLoss: [lossPolicy, "After a lost pane, start again headless (requeue) or go on (continue)."],
  approvalMode: [approvalMode, "Which of this task's calls wait for a person."],
  rerun: [flag, "False: a lost attempt is never repeated unasked. Default: true."],
  keepChildren: [flag, "True: leave background processes running after success. Default: false."],
  worktree: [worktree, "Work in a git worktree and branch of its own. Default: false."],
  merge: [merge, "Land the work on its branch as the task's last step. Default: false."],
} as const satisfies Keys;

export const TASK_KEYS = {
  ...DEFAULT_KEYS,
  followUp: [taskId, "Continue the conversation or job of TASK, or of an earlier run's RUN/TASK."],
  after: [listOf(taskId), "The tasks that must have ended first, however they ended."],
  each: [each, "One task for each item of a list, of {glob: PATTERN}, or of the lines of {from: TASK}."],
  ready: [ready, "Makes the task a service. Those that need it start once this command succeeds."],
} as const;

export type TaskKeys = Section<typeof TASK_KEYS>;

const synonyms = {
  command: "run",
  cmd: "run",
  script: "run",
  dependson: "needs",
  depends: "needs",
  deps: "needs",
  foreach: "each",
  matrix: "each",
  requires: "needs",
  dir: "cwd",
  workdir: "cwd",
  workingdir: "cwd",
  workingdirectory: "cwd",
  environment: "env",
  retry: "retries",
};

export const task: Field<TaskKeys> = sectionOf(TASK_KEYS, {
  example: "run: make",
  shortFor: "run",
  synonyms,
});

export const taskDefaults: Field<TaskKeys> = sectionOf(DEFAULT_KEYS, {
  example: "timeout: 10m",
  synonyms,
  belongs: (key) => {
    if (key === "followUp") return "Move it to the task that follows up.";
    return ["each", "after", "ready"].includes(key) ? "Move it to the task that it is for." : null;
  },
});
