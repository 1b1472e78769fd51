import type { AgentWork, JobWork, TaskSpec } from "../core/team.js";
import { findAgent } from "./agents.js";
import { type Draft, placeOfKey, type Scope } from "./draft.js";
import { placeOf } from "./mapping.js";
import { quoted } from "./reader/reporter.js";
import type { TaskKeys } from "./task-keys.js";

type Work = TaskSpec["work"];
type AgentChoice = NonNullable<JobWork["agent"]>;
type Key = keyof TaskKeys["values"];

const AGENT_SETTINGS = ["model", "role", "maxTurns", "args"] as const;
const ASKING_KEYS = ["agent", "prompt", "promptFile", "followUp"] as const;
const WORK_KEYS = ["run", "job", ...ASKING_KEYS] as const;

function refuseTask(draft: Draft, scope: Scope, fault: string, remedy: string): undefined {
  return scope.problems.add(draft.line, `${placeOf("tasks", draft.id)} ${fault}.`, remedy);
}

function refuseKeys(draft: Draft, keys: readonly Key[], scope: Scope, fault: string, remedy: string): void {
  for (const key of keys) {
    if (!draft.entries[key]) continue;
    const { name, line } = placeOfKey(draft, key, scope);
    scope.problems.add(line, `${name} ${fault}.`, remedy);
  }
}

function hasPrompt({ entries }: TaskKeys): boolean {
  return entries.prompt !== undefined || entries.promptFile !== undefined;
}

/** The task's prompt. Null if there is none, and undefined after a problem. */
function readPrompt(draft: Draft, scope: Scope): string | null | undefined {
  const { values, entries } = hasPrompt(draft) ? draft : scope.defaults;
  if (!entries.promptFile) return entries.prompt ? values.prompt : null;
  const place = placeOfKey(draft, "promptFile", scope);
  if (entries.prompt)
    return scope.problems.add(place.line, `${place.name} is set beside prompt.`, "Keep one of them.");
  return values.promptFile === undefined ? undefined : scope.files.readPrompt(values.promptFile, place);
}

/** `base` supplies the settings that the task leaves out. It comes from the followed task, or else from `defaults`. */
function readAgent(draft: Draft, base: Partial<AgentChoice>, scope: Scope): AgentChoice {
  const { values } = draft;
  const place = placeOfKey(draft, "agent", scope);
  const named = values.agent ?? base.tiers ?? [];
  return {
    tiers: [...new Set(named.map((name) => findAgent(name, scope.agents, place, scope.problems) ?? name))],
    model: values.model ?? base.model ?? null,
    role: values.role ?? base.role ?? null,
    maxTurns: values.maxTurns ?? base.maxTurns ?? null,
    args: values.args ?? base.args ?? [],
  };
}

function defaultAgent({ defaults: { values } }: Scope): Partial<AgentChoice> {
  return {
    tiers: values.agent,
    model: values.model,
    role: values.role,
    maxTurns: values.maxTurns,
    args: values.args,
  };
}

function requirePrompt(draft: Draft, scope: Scope): string | undefined {
  const prompt = readPrompt(draft, scope);
  return prompt === null
    ? refuseTask(draft, scope, "has no prompt", "Add prompt: or promptFile: to it.")
    : prompt;
}

function agentWork(draft: Draft, parent: AgentWork | undefined, scope: Scope): AgentWork | undefined {
  const base = parent ?? defaultAgent(scope);
  // A follow-up goes to whichever agent did the followed task, and that is known only at run time.
  const agent = readAgent(draft, draft.entries.followUp ? { ...base, tiers: [] } : base, scope);
  if (agent.tiers.length === 0 && !draft.entries.followUp && !scope.defaults.entries.agent) {
    refuseTask(
      draft,
      scope,
      "has a prompt but no agent",
      "Add an agent, such as agent: claude, to it or to defaults.",
    );
  }
  const interactive = draft.values.interactive ?? scope.defaults.values.interactive;
  const given = interactive ? readPrompt(draft, scope) : requirePrompt(draft, scope);
  if (given === undefined) return undefined;
  const other = interactive && agent.tiers.find((name) => scope.otherAgents.has(name));
  if (other) {
    const fault = `is interactive, but paneward cannot follow the turns of ${quoted(other)}`;
    return refuseTask(
      draft,
      scope,
      fault,
      "Use a built-in agent, or give the task interactive: false and tty: true.",
    );
  }
  return { kind: "agent", prompt: given ?? "", ...agent, ...(interactive ? { interactive } : {}) };
}

function jobWork(
  draft: Draft,
  { provider, options }: Pick<JobWork, "provider" | "options">,
  parent: JobWork | undefined,
  scope: Scope,
): JobWork | undefined {
  if (!scope.jobProviders.has(provider)) {
    const { name, line } = placeOfKey(draft, "job", scope);
    const hint = scope.problems.suggest(provider, scope.jobProviders);
    const message = `${name} names the provider ${quoted(provider)}, which is not known.${hint}`;
    scope.problems.add(line, message, "Add it under jobProviders, as NAME: ./module.mjs");
  }
  const asks = ASKING_KEYS.some((key) => draft.entries[key]);
  const run = draft.values.run ?? (asks ? null : (scope.defaults.values.run ?? null));
  const takesPrompt = run === null || asks;
  const base = parent ? (parent.agent ?? {}) : run === null ? defaultAgent(scope) : {};
  const choice = readAgent(draft, base, scope);
  const needsPrompt = draft.entries.agent ?? draft.entries.followUp;
  const prompt = takesPrompt ? (needsPrompt ? requirePrompt : readPrompt)(draft, scope) : null;
  if (prompt === undefined) return undefined;
  const hasAgent = prompt !== null && (choice.tiers.length > 0 || draft.entries.followUp !== undefined);
  if (!hasAgent)
    refuseKeys(
      draft,
      AGENT_SETTINGS,
      scope,
      "is only for an agent",
      "Add agent:, or move it to job.options.",
    );
  const isSet = choice.tiers.length > 0 || parent?.agent || AGENT_SETTINGS.some((key) => draft.entries[key]);
  return { kind: "job", provider, options, prompt, run, agent: hasAgent && isSet ? choice : null };
}

function followUpWork(draft: Draft, parent: Work, scope: Scope): Work | undefined {
  const { job } = draft.values;
  if (parent.kind === "agent" && !job) return agentWork(draft, parent, scope);
  if (parent.kind === "job" && job !== false && (job ?? parent).provider === parent.provider) {
    const options = { ...parent.options, ...job?.options };
    return jobWork(draft, { provider: parent.provider, options }, parent, scope);
  }
  const [fault, remedy] = {
    command: ["names a command, which has no conversation to continue", "Use needs instead."],
    agent: ["names an agent's task, which a job cannot continue", "Remove job from this task."],
    job: ["names a job, which only its own provider can continue", "Remove job from this task."],
  }[parent.kind] as [string, string];
  refuseKeys(draft, ["followUp"], scope, fault, remedy);
  return undefined;
}

/**
 * What a task does, or undefined after a problem. The task's own keys choose between a command and an agent, and
 * `defaults` fill in only what suits that choice. `parent` is the work of the followed task.
 */
export function readWork(draft: Draft, parent: Work | undefined, scope: Scope): Work | undefined {
  const { values, entries } = draft;
  const { defaults } = scope;
  const isBroken = (keys: TaskKeys): boolean =>
    WORK_KEYS.some((key) => keys.entries[key] && keys.values[key] === undefined);
  if (isBroken(draft)) return undefined;

  const job = values.job ?? (parent ? parent.kind === "job" && parent : defaults.values.job);
  if (values.interactive && (entries.run || job))
    refuseKeys(
      draft,
      ["interactive"],
      scope,
      "is only for an agent that runs here",
      "Remove it. A command gets a terminal with tty: true.",
    );
  if (entries.run && !job) {
    const remedy = "Remove it, or split the task into a command and an agent's task.";
    refuseKeys(
      draft,
      [...ASKING_KEYS, ...AGENT_SETTINGS],
      scope,
      "is for an agent, but the task has run",
      remedy,
    );
    return values.run === undefined ? undefined : { kind: "command", run: values.run };
  }
  if (parent) return followUpWork(draft, parent, scope);
  if (job) return jobWork(draft, job, undefined, scope);
  if ([...ASKING_KEYS, ...AGENT_SETTINGS].some((key) => entries[key]))
    return agentWork(draft, undefined, scope);
  if (isBroken(defaults)) return undefined;
  const { run } = defaults.values;
  if (run === undefined && hasPrompt(defaults)) return agentWork(draft, undefined, scope);
  if (run !== undefined && !hasPrompt(defaults)) return { kind: "command", run };
  if (run !== undefined) {
    return refuseTask(
      draft,
      scope,
      "could take either run or the prompt from defaults",
      "Give it run or agent.",
    );
  }
  if (draft.hasUnknownKey) return undefined;
  return refuseTask(
    draft,
    scope,
    "has nothing to do",
    "Give it run: COMMAND, or agent: and prompt:, indented under it.",
  );
}
