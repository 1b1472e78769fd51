// Every hook of every built-in agent comes here, in the format that Claude Code and Codex share.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { HookApi } from "../broker/worker-api.js";
import { refusal } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { parseObject } from "../wire/lines.js";
import { toolsListed } from "./claude/mcp-start.js";
import { hasWakeUp, pendingOf } from "./claude/pending.js";
import type { AgentSession } from "./host.js";
import { at, textAt } from "./json.js";
import { decidePermission, refuseOver, steeringText } from "./permission.js";
import { ATTEMPT_DIR_VARIABLE, addMark, type Mark, type Plan, readPlan, tailMarks } from "./plan.js";
import { callOf, inputOf } from "./tool-call.js";

const CLAUDE_CONTEXT_CHARACTERS = 9000;

/** No agent has this event. The Stop hook sends it to a process of its own. */
const AWAIT_REST = "AwaitRest";

interface Hook {
  event: string;
  input: unknown;
  api: HookApi;
  env: Environment;
  attemptDir: string;
  plan: Plan;
  marks: Mark[];
  session: AgentSession;
}

function addContext(event: string, additionalContext: string): string {
  return JSON.stringify({ hookSpecificOutput: { hookEventName: event, additionalContext } });
}

async function onSessionStart({ api, attemptDir, plan, marks, session }: Hook): Promise<string> {
  // It fires again after a compaction, in the middle of a turn.
  if (marks.length > 0) return "";
  addMark(attemptDir, { kind: "session", session });
  await api.signal(session.sessionId, { kind: "session", ...session });
  if (plan.adapter === "claude" && plan.interactive) await toolsListed(attemptDir);
  return "";
}

async function onPrompt({ event, input, api, attemptDir, plan, marks, session }: Hook): Promise<string> {
  const isFirst = !marks.some(({ kind }) => kind === "turn");
  addMark(attemptDir, { kind: "turn", session });
  // Claude Code submits a wake-up, and the end of a background task, as a prompt.
  const isOwn =
    marks.at(-1)?.wakesUp || textAt(input, "prompt")?.trimStart().startsWith("<task-notification>");
  if (plan.interactive && !isFirst && !isOwn) await api.signal(session.sessionId, { kind: "typed" });
  await api.signal(session.sessionId, { kind: "working" });
  const needsPrompt = isFirst && plan.interactive && plan.adapter === "codex";
  return needsPrompt ? addContext(event, readFileSync(plan.promptFile, "utf8")) : "";
}

async function onToolUsed({ event, input, api, plan, session }: Hook): Promise<string> {
  // The turn is over, and a message given to it would never be read.
  if (at(input, "is_interrupt") === true) return "";
  if (plan.interactive && plan.adapter === "claude") {
    const call = callOf(input);
    await api.answeredInDialog(inputOf(call), true);
    if (call.tool === "AskUserQuestion") await api.signal(session.sessionId, { kind: "working" });
  }
  const messages = await api.inbox();
  return messages.length > 0 ? addContext(event, steeringText(messages)) : "";
}

/** The agent comes to rest only once this hook has exited, so the wait for that needs a process of its own. */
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
  // Loaded on use: it brings every adapter with it.
  const end = await (await import("./await-rest.js")).awaitRest(attemptDir, plan);
  if (end) await api.signal(session.sessionId, end);
  return "";
}

async function onStop(hook: Hook): Promise<string> {
  const { event, input, api, env, attemptDir, plan, session } = hook;
  addMark(attemptDir, { kind: "stop", session });
  const answer = { text: textAt(input, "last_assistant_message") ?? "", ...pendingOf(input, env) };
  // A headless agent with nothing pending is judged by its exit.
  const provisional = plan.confirmsTurns === true && (plan.interactive || answer.backgroundTasks > 0);
  const next = await api.endTurn(session.sessionId, { ...answer, provisional });
  if (next === null && provisional) {
    addMark(attemptDir, { kind: "stop", session, answer, wakesUp: hasWakeUp(input) });
    if (plan.interactive) await startAwaitingRest(hook);
  }
  if (next === null) return "";
  addMark(attemptDir, { kind: "turn", session });
  // Claude Code shows a block as an error and sends its reason twice, but it cuts a long context short.
  if (plan.adapter === "claude" && next.length < CLAUDE_CONTEXT_CHARACTERS) return addContext(event, next);
  return JSON.stringify({ decision: "block", reason: next });
}

/** The runner classifies it, since only the runner has the team's phrases. */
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
  const own = marks[0]?.session ?? plan.session ?? (event === "SessionStart" ? session : null);
  const isOwn = own?.sessionId === session.sessionId;
  // A subagent shares the session. Its calls need approval, but its turns are not the task's.
  const isMain = isOwn && textAt(input, "agent_id") === null;
  if (event === "PermissionRequest") {
    // The others fall back on their own dialog, or refuse. pi has no check but this one.
    if (!isOwn && plan.adapter !== "pi") return "";
    const takeSteering = async (): Promise<string[]> => (isMain ? api.inbox() : []);
    return decidePermission(callOf(input), { plan, session, api, takeSteering });
  }
  const handle = isMain ? HANDLERS.get(event) : undefined;
  return handle?.({ event, input, api, env, attemptDir, plan, marks, session }) ?? "";
}

/** Gives the hook's stdout. The event is named in `stdin`. */
export async function runHook(stdin: string, api: HookApi, env: Environment): Promise<string> {
  const input = parseObject(stdin);
  const event = textAt(input, "hook_event_name") ?? "";
  try {
    return await answer(event, input, api, env);
  } catch (error) {
    if (event === "PermissionRequest") return refuseOver(error);
    throw error;
  }
}
