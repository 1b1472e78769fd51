// Every hook of every built-in agent comes here, in the format that Claude Code and Codex share.

import { spawn } from "node:child_process";
import { once } from "node:events";
import type { HookApi } from "../broker/worker-api.js";
import { refusal } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { parseObject } from "../wire/lines.js";
import type { Hook } from "./agent-hooks.js";
import { sizeOf } from "./files.js";
import { at, textAt } from "./json.js";
import {
  decidePermission,
  decideScreening,
  refuseOver,
  SCREENING_EVENT,
  steeringText,
} from "./permission.js";
import { ATTEMPT_DIR_VARIABLE, addMark, readPlan, sessionMarkOf, tailMarks } from "./plan.js";
import { AGENTS } from "./registry.js";

/** No agent has this event. The Stop hook sends it to a process of its own. */
const AWAIT_REST = "AwaitRest";

function addContext(event: string, additionalContext: string): string {
  return JSON.stringify({ hookSpecificOutput: { hookEventName: event, additionalContext } });
}

async function onSessionStart(hook: Hook): Promise<string> {
  const { api, attemptDir, marks, session, agent } = hook;
  // `SessionStart` fires again after a compaction, in the middle of a turn.
  if (marks.length > 0) return "";
  addMark(attemptDir, { kind: "session", session });
  await api.signal(session.sessionId, { kind: "session", ...session });
  await agent.awaitReady?.(hook);
  return "";
}

/** Whether a person has gone to another conversation in the agent's UI, as with /clear or /new. */
function isSwitch({ event, input, plan, agent }: Hook): boolean {
  if (event !== "SessionStart" || !plan.interactive || textAt(input, "agent_id") !== null) return false;
  return agent.switchSources?.includes(textAt(input, "source") ?? "") ?? false;
}

async function onSwitch({ api, attemptDir, session }: Hook): Promise<string> {
  addMark(attemptDir, {
    kind: "session",
    session,
    recordOffset: session.recordFile ? sizeOf(session.recordFile) : 0,
  });
  await api.signal(session.sessionId, { kind: "switched", ...session });
  return "";
}

async function onPrompt(hook: Hook): Promise<string> {
  const { event, api, attemptDir, plan, marks, session, agent } = hook;
  const isFirst = !marks.some(({ kind }) => kind === "turn");
  addMark(attemptDir, { kind: "turn", session });
  const isOwn = marks.at(-1)?.wakesUp || agent.isOwnPrompt?.(hook);
  if (plan.interactive && (!isFirst || plan.silent) && !isOwn)
    await api.signal(session.sessionId, { kind: "typed" });
  await api.signal(session.sessionId, { kind: "working" });
  const context = isFirst && agent.firstContext?.(hook);
  return context ? addContext(event, context) : "";
}

async function onToolUsed(hook: Hook): Promise<string> {
  const { event, input, api, agent } = hook;
  // The turn is over, and a message given to it would never be read.
  if (at(input, "is_interrupt") === true) return "";
  await agent.afterTool?.(hook);
  const messages = await api.inbox();
  return messages.length > 0 ? addContext(event, steeringText(messages)) : "";
}

/** Starts a separate process to wait for the agent to come to rest, which happens only after this hook has exited. */
async function startAwaitingRest({ plan, env, session }: Hook): Promise<void> {
  const [program = "", ...args] = plan.paneward;
  const child = spawn(program, [...args, "hook"], {
    env,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(child, "spawn");
  child.unref();
  await once(
    child.stdin.end(JSON.stringify({ hook_event_name: AWAIT_REST, session_id: session.sessionId })),
    "finish",
  );
}

async function onAwaitRest({ api, attemptDir, plan, session }: Hook): Promise<string> {
  // Loaded on use, because it imports the adapters, which most hooks do not need.
  const end = await (await import("./await-rest.js")).awaitRest(attemptDir, plan);
  if (end) await api.signal(session.sessionId, end);
  return "";
}

async function onStop(hook: Hook): Promise<string> {
  const { event, input, api, attemptDir, plan, session, agent } = hook;
  addMark(attemptDir, { kind: "stop", session });
  const pending = agent.pending?.(hook) ?? { backgroundTasks: 0, wait: null };
  const answer = { text: textAt(input, "last_assistant_message") ?? "", ...pending };
  // A headless agent with nothing pending is judged by its exit.
  const provisional = plan.confirmsTurns === true && (plan.interactive || answer.backgroundTasks > 0);
  const next = await api.endTurn(session.sessionId, { ...answer, provisional });
  if (next === null && provisional) {
    addMark(attemptDir, { kind: "stop", session, answer, wakesUp: agent.wakesUp?.(hook) ?? false });
    if (plan.interactive) await startAwaitingRest(hook);
  }
  if (next === null) return "";
  addMark(attemptDir, { kind: "turn", session });
  if (next.length < (agent.contextCharacters ?? 0)) return addContext(event, next);
  return JSON.stringify({ decision: "block", reason: next });
}

/** Only marks the failure. The runner classifies it, since only the runner has the team's error phrases. */
async function onFailure({ input, attemptDir, session }: Hook): Promise<string> {
  const message = textAt(input, "last_assistant_message") ?? textAt(input, "error") ?? "";
  const headers = Object.entries(Object(at(input, "headers"))).filter(([name]) =>
    /retry|ratelimit/.test(name),
  );
  addMark(attemptDir, { kind: "failure", session, message, headers: Object.fromEntries(headers) });
  return "";
}

async function onInterrupt({ api, session }: Hook): Promise<string> {
  await api.signal(session.sessionId, { kind: "interrupted" });
  return "";
}

const HANDLERS = new Map([
  ["SessionStart", onSessionStart],
  ["UserPromptSubmit", onPrompt],
  ["PostToolUse", onToolUsed],
  ["PostToolUseFailure", onToolUsed],
  ["Stop", onStop],
  [AWAIT_REST, onAwaitRest],
  ["StopFailure", onFailure],
  ["Interrupt", onInterrupt],
]);

async function answer(event: string, input: unknown, api: HookApi, env: Environment): Promise<string> {
  const attemptDir = env[ATTEMPT_DIR_VARIABLE] ?? "";
  const plan = attemptDir === "" ? null : readPlan(attemptDir);
  if (plan === null) {
    throw refusal("not_a_hook", "This command is for agents that paneward has started.", "paneward --help");
  }
  const session = {
    sessionId: textAt(input, "session_id") ?? "",
    recordFile: textAt(input, "transcript_path"),
  };
  const marks = tailMarks(attemptDir)();
  const own = sessionMarkOf(marks)?.session ?? plan.session ?? (event === "SessionStart" ? session : null);
  const isOwn = own?.sessionId === session.sessionId;
  // A subagent shares the session. Its calls need approval, but its turns are not the task's.
  const isMain = isOwn && textAt(input, "agent_id") === null;
  const agent = plan.adapter === "command" ? {} : (await AGENTS[plan.adapter].loadHooks()).hooks;
  const hook: Hook = { event, input, api, env, attemptDir, plan, marks, session, agent };
  // Loaded on use, because it imports the adapters. A subagent's calls count against the task's budget.
  if (plan.hasBudget && !(await (await import("./budget-gate.js")).passBudgetGate(hook)))
    return JSON.stringify({ continue: false, stopReason: "paneward has stopped this attempt." });
  const takeSteering = async (): Promise<string[]> => (isMain ? api.inbox() : []);
  if (event === SCREENING_EVENT) return decideScreening(hook, takeSteering);
  if (event === "PermissionRequest") {
    // With no answer from the hook, the agent falls back on its own dialog, or refuses the call.
    if (!isOwn && !agent.holdsOtherSessions) return "";
    return decidePermission(hook, takeSteering);
  }
  if (!isOwn && isSwitch(hook)) return onSwitch(hook);
  const handle = isMain ? HANDLERS.get(event) : undefined;
  return handle?.(hook) ?? "";
}

/** Gives the hook's stdout. The event is named in `stdin`. */
export async function runHook(stdin: string, api: HookApi, env: Environment): Promise<string> {
  const input = parseObject(stdin);
  const event = textAt(input, "hook_event_name") ?? "";
  try {
    return await answer(event, input, api, env);
  } catch (error) {
    if (event === "PermissionRequest" || event === SCREENING_EVENT) return refuseOver(event, error);
    throw error;
  }
}
