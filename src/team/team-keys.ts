import { ERROR_CLASSES, type ErrorClass, LAYOUTS } from "../core/team.js";
import { SURFACE_CHOICES } from "../surface/registry.js";
import { budget, prices } from "./budget.js";
import { type Field, listOf, nonEmpty, refine } from "./field.js";
import { type Fault, type Keys, namedOf, recordOf, type Section, sectionOf } from "./mapping.js";
import { kindOf } from "./paths.js";
import { argumentList, path, sharedCommand, variables } from "./process-fields.js";
import { RULE_KEYS } from "./rule-keys.js";
import { duration, flag, oneOf, positiveDuration, text, trimmed, wholeNumber } from "./scalars.js";
import { faultOfTaskId } from "./task-id.js";
import { approvalMode, lossPolicy, TASK_KEYS, task, taskDefaults } from "./task-keys.js";

const fromOne = wholeNumber(1);
const fromZero = wholeNumber(0);

function valuesOf<K extends Keys>(keys: K, example: string): Field<Section<K>["values"]> {
  return refine(sectionOf(keys, { example }), (section) => section.values);
}

const phrases = listOf({ ...trimmed, schema: text.schema });

const errorPhrases: Field<Partial<Record<ErrorClass, string[]>>> = valuesOf(
  Object.fromEntries(
    ERROR_CLASSES.map((name) => [
      name,
      [phrases, `Phrases in a failed agent's output that mean ${name}.`] as const,
    ]),
  ),
  "usage_limit: [out of usage]",
);

const AGENT_KEYS = {
  extends: [
    trimmed,
    "The agent to start from: claude, codex, pi, gemini, opencode, qwen, or another of the team's.",
  ],
  acp: [sharedCommand, "The command of an agent that speaks the Agent Client Protocol on stdin and stdout."],
  command: [
    sharedCommand,
    "What to run, with the prompt on stdin or as {promptFile}; or a built-in agent's program.",
  ],
  resume: [sharedCommand, "Run instead of command to continue an interrupted attempt."],
  preflight: [sharedCommand, "A quick check that the agent can work. When it fails, the next tier is tried."],
  model: [trimmed, "This agent's model, where the task names none."],
  args: [argumentList, "More arguments for the agent's program."],
  env: [variables, "Variables for this agent only."],
  errors: [errorPhrases, "Error phrases for this agent only, by class."],
  roles: [recordOf(trimmed, "reviewer: code-reviewer"), "From a task's role to the agent's own name for it."],
} as const satisfies Keys;

export type AgentKeys = Section<typeof AGENT_KEYS>;

function faultOfName(name: string): Fault | null {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.@+ -]{0,63}$/u.test(name)) return null;
  return { fault: "is not a usable name", remedy: 'Use up to 64 letters, digits, "-", "_" and ".".' };
}

function faultOfAgentName(name: string): Fault | null {
  if (name !== "host") return faultOfName(name);
  return { fault: "is reserved for the caller of paneward dispatch", remedy: "Choose another name." };
}

const RECOVERY_KEYS = {
  maxAttempts: [fromZero, "Recoveries for each task. Default: 2."],
  backoff: [nonEmpty(listOf(duration)), "The wait before each recovery. Default: [30s, 2m]."],
  cohortSize: [fromOne, "How many errors from one account start a shared cool-down. Default: 3."],
  cohortWindow: [duration, "How close together those errors must be. Default: 2m."],
  cooldown: [positiveDuration, "How long a cool-down lasts. Default: 5m."],
  maxWait: [duration, "The longest wait for an account to work again. Default: 6h."],
} as const satisfies Keys;

const approvals = valuesOf(
  {
    mode: [approvalMode, "Which calls wait for a person. Default: your own setting, else manual."],
    ...RULE_KEYS,
    expireAfter: [positiveDuration, "How long a held call waits for a decision. Default: 7d."],
  },
  "mode: accept-edits",
);

const providerModule = refine(path, (file, value, name, { problems }) => {
  if (kindOf(file) !== "file") {
    problems.add(value.line, `${name} names ${file}, which is not a file.`, "Give the path of its module.");
  }
  return file;
});

const agent = sectionOf(AGENT_KEYS, {
  example: "extends: claude",
  shortFor: "command",
  synonyms: { run: "command" },
});

const title = refine(text, (typed, value, name, { problems }) => {
  const line = typed.trim().replace(/\s+/g, " ");
  if (!/\p{Cc}/u.test(line)) return line;
  return problems.add(value.line, `${name} holds a control character.`, "Remove it.");
});

const TEAM_KEYS = {
  $schema: [trimmed, "Where editors find this schema."],
  name: [title, "What the team is called in listings."],
  tasks: [
    namedOf(task, "build: npm run build", faultOfTaskId),
    "The tasks by id. A command is short for { run }.",
  ],
  concurrency: [fromOne, "Tasks at once. Default: 4."],
  surface: [
    oneOf(SURFACE_CHOICES),
    "Where tasks are shown. Default: auto, the multiplexer you are in, else headless.",
  ],
  maxPanes: [fromZero, "Panes at once; further tasks run headless. Default: 6."],
  layout: [oneOf(LAYOUTS), "Panes side by side, or a window for each task. Default: tiled."],
  keepFailedPanes: [flag, "True: leave a failed task's pane open. Default: false."],
  classifyWindow: [duration, "How long a lost pane's worker may still report completion. Default: 2s."],
  lockoutAfter: [fromOne, "Losses before the surface is off for the run. Default: 1."],
  onSurfaceLoss: [
    lossPolicy,
    "After a lost pane, start again headless (requeue, the default) or go on (continue).",
  ],
  notify: [
    sharedCommand,
    "A command that gets an event as JSON on stdin when a person is needed or the run ends.",
  ],
  worktreeDir: [
    path,
    "Where worktrees go. Default: your own setting, else paneward/worktrees in your XDG state folder.",
  ],
  env: [variables, "Variables for every task."],
  defaults: [taskDefaults, "Task keys for every task that they suit."],
  agents: [
    namedOf(agent, "work: {extends: claude}", faultOfAgentName),
    "The team's own agents by name. A command is short for { command }.",
  ],
  errors: [errorPhrases, "Error phrases for every agent, by class."],
  recovery: [valuesOf(RECOVERY_KEYS, "cooldown: 5m"), "How agents ride out rate limits and outages."],
  approvals: [approvals, "Which calls wait for a person, and for how long."],
  budget: [budget, "The most that all of the run's agents may use together."],
  prices: [
    prices,
    "Dollars for a million tokens, by model. These come before the prices that paneward knows.",
  ],
  jobProviders: [
    recordOf(providerModule, "NAME: ./module.mjs", faultOfName),
    "Job providers by name: the path of a module whose default export is the provider.",
  ],
} as const satisfies Keys;

export type TeamKeys = Section<typeof TEAM_KEYS>;

export const team: Field<TeamKeys> = sectionOf(TEAM_KEYS, {
  example: "concurrency: 4",
  holdsAnchors: true,
  otherwise: 'If it is a task, indent it under "tasks:". Else remove it',
  synonyms: { jobs: "tasks", steps: "tasks", environment: "env", parallel: "concurrency" },
  belongs: (key) => (Object.hasOwn(TASK_KEYS, key) ? "Indent it under a task, or under defaults." : null),
});
