import type { RecoveryPolicy, Team } from "../core/team.js";
import { agentNames, resolveAgents } from "./agents.js";
import type { EarlierSpec } from "./draft.js";
import type { Reading } from "./field.js";
import { Files } from "./files.js";
import type { Value } from "./reader/value.js";
import type { TaskKeys } from "./task-keys.js";
import { finishTasks } from "./tasks.js";
import { type TeamKeys, team } from "./team-keys.js";

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;
const HOUR_MS = 60 * MINUTE_MS;

export interface TeamOptions {
  /** The names of the job providers that were passed to the library. */
  jobProviders?: string[];
  /** True where a team may have no tasks. */
  allowEmpty?: boolean;
  /** Without this, a follow-up of an earlier run inherits nothing. That is enough for validating a team. */
  earlierSpec?: EarlierSpec;
}

export function knownProviders(
  modules: Team["jobProviders"],
  { jobProviders = [] }: TeamOptions,
): Set<string> {
  return new Set(["temporal", ...Object.keys(modules), ...jobProviders]);
}

function recoveryPolicy(given: TeamKeys["values"]["recovery"] = {}): RecoveryPolicy {
  return {
    maxAttempts: given.maxAttempts ?? 2,
    backoffMs: given.backoff ?? [30 * SECOND_MS, 2 * MINUTE_MS],
    cohortSize: given.cohortSize ?? 3,
    cohortWindowMs: given.cohortWindow ?? 2 * MINUTE_MS,
    cooldownMs: given.cooldown ?? 5 * MINUTE_MS,
    maxWaitMs: given.maxWait ?? 6 * HOUR_MS,
  };
}

function gatherDefaults({ defaults, env, onSurfaceLoss }: TeamKeys["values"]): TaskKeys {
  const variables = { ...env, ...defaults?.values.env };
  return {
    entries: defaults?.entries ?? {},
    hasUnknownKey: false,
    values: {
      ...(onSurfaceLoss && { onSurfaceLoss }),
      ...defaults?.values,
      ...(Object.keys(variables).length > 0 && { env: variables }),
    },
  };
}

/**
 * Stored defaults are read again as a task's keys. Durations get their unit, because a bare number would mean seconds.
 */
function storeDefaults({ timeout, grace, ...others }: TaskKeys["values"]): Team["taskDefaults"] {
  return {
    ...others,
    ...(timeout ? { timeout: `${timeout}ms` } : {}),
    ...(grace === undefined ? {} : { grace: `${grace}ms` }),
  };
}

/** Checks a whole team, and fills in its defaults. Throws a `TeamError` with every problem. */
export function readTeam(root: Value, reading: Reading, options: TeamOptions): Team {
  const { problems, baseDir } = reading;
  const keys = team.read(root, "", reading);
  const given = keys?.values ?? {};
  const isMisread = keys === undefined || (keys.entries.tasks ? !given.tasks : problems.count > 0);
  if (!given.tasks?.length && !isMisread && !options.allowEmpty) {
    const remedy = 'Add "tasks:", and indented under it a line such as "build: npm run build".';
    problems.add(keys.entries.tasks?.line ?? root.line, "The team has no tasks.", remedy);
  }

  const agents = resolveAgents(given.agents ?? [], given.errors ?? {}, problems);
  const jobProviders = given.jobProviders ?? {};
  const defaults = gatherDefaults(given);
  const tasks = finishTasks(given.tasks ?? [], {
    problems,
    files: new Files(problems),
    baseDir,
    defaults,
    ...agentNames(agents),
    jobProviders: knownProviders(jobProviders, options),
    earlierSpec: options.earlierSpec,
  });
  problems.throwIfAny();

  return {
    name: given.name || null,
    baseDir,
    ...(given.worktreeDir && { worktreeDir: given.worktreeDir }),
    concurrency: given.concurrency ?? 4,
    surface: given.surface ?? "auto",
    maxPanes: given.maxPanes ?? 6,
    classifyWindowMs: given.classifyWindow ?? 2 * SECOND_MS,
    lockoutAfter: given.lockoutAfter ?? 1,
    layout: given.layout ?? "tiled",
    keepFailedPanes: given.keepFailedPanes ?? false,
    notify: given.notify ?? null,
    agents,
    recovery: recoveryPolicy(given.recovery),
    approvals: {
      mode: given.approvals?.mode ?? null,
      expireAfterMs: given.approvals?.expireAfter ?? 7 * 24 * HOUR_MS,
      ...(given.approvals?.allow && { allow: given.approvals.allow }),
      ...(given.approvals?.deny && { deny: given.approvals.deny }),
    },
    ...(given.budget && { budget: given.budget }),
    ...(given.prices && { prices: given.prices }),
    jobProviders,
    taskDefaults: storeDefaults(defaults.values),
    tasks,
  };
}
