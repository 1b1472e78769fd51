import { join, resolve } from "node:path";
import { callingAgent } from "../agents/caller.js";
import type { Run } from "../api/run.js";
import { startTeam } from "../api/start-run.js";
import { codeOf, messageOf, usageError } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import type { Team } from "../core/team.js";
import { findStateFolder, type Whereabouts } from "../journal/state-folder.js";
import { baseTeam, taskFromFlags } from "../team/from-flags.js";
import { expandHome } from "../team/paths.js";
import { readTextFile } from "../team/reader/text.js";
import { type DispatchOutcome, outcomeOf, type TierAttempt, unserved } from "./outcome.js";

export interface DispatchRequest {
  agent?: string;
  promptFile?: string;
  team?: string;
  cwd?: string;
  role?: string;
  maxTurns?: number;
  timeout?: string;
}

const HOST = "host";
const TASK = "prompt";

const NOBODY = "Nobody is watching this dispatch.";

/** A team of one task that moves to the next tier as soon as an agent fails, without retries or waits. */
async function teamFor(
  request: DispatchRequest,
  tiers: string[],
  prompt: string,
  where: Whereabouts,
): Promise<Team> {
  const base = await baseTeam(request.team, where);
  const { role, maxTurns, timeout } = request;
  const cwd = resolve(where.cwd, expandHome(request.cwd ?? ".", where.env));
  const keys = { agent: tiers, prompt, cwd, role, maxTurns, timeout, retries: 0 };
  const task = taskFromFlags(base, TASK, keys, where.env);
  const recovery = { ...base.recovery, maxAttempts: 0, maxWaitMs: 0, cohortSize: Number.MAX_SAFE_INTEGER };
  return { ...base, name: "dispatch", notify: null, recovery, tasks: [task] };
}

/**
 * Denies held calls and answers questions at once. A dispatch prints nothing while it works, so a worker that waited
 * for a person would wait unseen.
 */
async function declineToWait(run: Run): Promise<void> {
  const settled = (error: unknown): void => {
    if (!["already_decided", "already_answered", "task_ended"].includes(codeOf(error) ?? "")) throw error;
  };
  for await (const { type, data } of run.events()) {
    if (type === "approval.requested") {
      const reason = `${NOBODY} Calls like this need a looser approvals.mode in the file given with --team.`;
      await run.deny(data.id, { reason }).catch(settled);
    } else if (type === "question.asked") {
      await run.answer(data.id, `${NOBODY} Use your own judgement, and say what you assumed.`).catch(settled);
    }
  }
}

async function serve(team: Team, where: Whereabouts, signal: AbortSignal): Promise<DispatchOutcome> {
  // Dispatches have a state folder of their own, so that a dispatch is never "the latest run".
  const stateDir = join(findStateFolder(where), "dispatch");
  const run = await startTeam(team, {
    ...where,
    stateDir,
    surface: "headless",
    signal,
    sharesPreflights: true,
    anyway: true,
  });
  const [{ tasks }] = await Promise.all([run.wait(), declineToWait(run)]);
  const [task] = tasks;
  if (!task) throw new Error("The dispatch's run has no task.");
  return outcomeOf(task, run.lastOutput(TASK, 40).join("\n"));
}

/** Tries one prompt on each tier until one serves it. Throws on bad configuration. */
export async function dispatch(
  request: DispatchRequest,
  where: Whereabouts,
  signal: AbortSignal,
): Promise<DispatchOutcome> {
  const named = (request.agent ?? "")
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);
  if (named[0] === undefined || request.promptFile === undefined) {
    throw usageError("bad_usage", "dispatch needs --agent and --prompt-file.", "paneward dispatch --help");
  }
  let prompt: string;
  try {
    prompt = readTextFile(resolve(where.cwd, expandHome(request.promptFile, where.env)), LIMITS.promptBytes);
  } catch (error) {
    if (!codeOf(error)?.startsWith("file_")) throw error;
    return unserved([{ tier: named[0], ok: false, reason: "prompt_file_missing" }], messageOf(error), 3);
  }

  const others = [...new Set(named)].filter((name) => name !== HOST);
  const handsBack = named.includes(HOST) && callingAgent(where.env) !== null;
  const tiers = handsBack ? others.filter((name) => named.indexOf(name) < named.indexOf(HOST)) : others;
  const outcome =
    tiers.length > 0
      ? await serve(await teamFor(request, tiers, prompt, where), where, signal)
      : unserved([], "No agent is calling, so the tier host is skipped, and there is no other.", 2);
  if (!handsBack || outcome.exitCode !== 2) return outcome;
  const host: TierAttempt = { tier: HOST, ok: false, reason: "host_agent_required" };
  return unserved([...outcome.attempts, host], "No other agent served this prompt. Do the work yourself.", 2);
}
