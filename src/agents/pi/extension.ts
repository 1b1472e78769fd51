// Runs inside pi. It turns pi's events into the hook calls that Claude Code and Codex make themselves.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { messageOf } from "../../core/errors.js";
import type { Environment } from "../../core/team.js";
import { parseObject } from "../../wire/lines.js";
import { at, contentAt, listAt, textAt } from "../json.js";
import { ATTEMPT_DIR_VARIABLE, type Plan, readPlan } from "../plan.js";
import { pointerTo } from "../pointer.js";
import { hasQuickHooks, runQuickHook } from "../quick-hook.js";
import { LAG_MS } from "../turn-end.js";
import type { Context, Pi } from "./api.js";
import { BEFORE_MODEL } from "./hooks.js";
import { type AwaitHandlers, recordStates } from "./states.js";

type Hook = (name: string, context: Context, fields?: object, signal?: AbortSignal) => Promise<unknown>;

/** An older pi never says that it has given up. Its longest pause between retries is 8 s. */
const RETRY_SILENCE_MS = 10_000;
const COMPACTION_SILENCE_MS = 300_000;

function runHookCommand({ paneward }: Plan, stdin: string, signal?: AbortSignal): Promise<string> {
  const [program = "", ...args] = paneward;
  return new Promise((resolve, reject) => {
    const options = { maxBuffer: Number.POSITIVE_INFINITY, signal };
    const child = execFile(program, [...args, "hook"], options, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin?.on("error", reject).end(stdin);
  });
}

function hookOf(plan: Plan): Hook {
  return async (name, { sessionManager }, fields, signal) => {
    const session = {
      session_id: sessionManager.getSessionId(),
      transcript_path: sessionManager.getSessionFile(),
    };
    const stdin = JSON.stringify({ hook_event_name: name, ...session, ...fields });
    const quick = hasQuickHooks(plan) ? await runQuickHook(stdin, process.env as Environment, signal) : null;
    return parseObject(quick ?? (await runHookCommand(plan, stdin, signal)));
  };
}

function deliver(pi: Pi, content: string | null, deliverAs: "steer" | "followUp"): boolean {
  if (content)
    pi.sendMessage({ customType: "paneward", content, display: true }, { deliverAs, triggerTurn: true });
  return Boolean(content);
}

function relayPrompts(pi: Pi, plan: Plan, hook: Hook): void {
  pi.on("session_start", (event, context) =>
    hook("SessionStart", context, { source: textAt(event, "reason") }),
  );
  pi.on("input", async (event, context) => {
    if (textAt(event, "source") === "extension") return undefined;
    await hook("UserPromptSubmit", context);
    if (textAt(event, "text") !== pointerTo(plan.promptFile)) return undefined;
    return { action: "transform", text: readFileSync(plan.promptFile, "utf8") };
  });
}

function relayTools(pi: Pi, hook: Hook): void {
  const callOf = (event: unknown): object => ({
    tool_name: at(event, "toolName"),
    tool_input: at(event, "input"),
  });
  pi.on("tool_call", async (event, context) => {
    try {
      const answer = await hook("PermissionRequest", context, callOf(event), context.signal);
      const decision = at(answer, "hookSpecificOutput.decision");
      if (textAt(decision, "behavior") === "allow") return undefined;
      return { block: true, reason: textAt(decision, "message") ?? "paneward did not approve this call." };
    } catch (error) {
      return { block: true, reason: `paneward could not ask for approval: ${messageOf(error)}` };
    }
  });
  pi.on("tool_result", async (event, context) => {
    if (context.signal?.aborted) return;
    const answer = await hook("PostToolUse", context, callOf(event));
    deliver(pi, textAt(answer, "hookSpecificOutput.additionalContext"), "steer");
  });
}

/** Gives the function to call when a run has ended in an error, which pi may yet retry. */
function relayFailures(pi: Pi, plan: Plan, hook: Hook): (context: Context, message: string) => unknown {
  let headers: unknown;
  let report: (() => Promise<unknown>) | undefined;
  let timer: NodeJS.Timeout | undefined;
  const reportAfter = (silenceMs: number): void => {
    clearTimeout(timer);
    if (report && !pi.registerMcpServer) timer = setTimeout(() => report?.().catch(console.error), silenceMs);
  };
  pi.on("after_provider_response", (event) => {
    headers = at(event, "headers");
  });
  pi.on("agent_start", () => {
    report = undefined;
    headers = undefined;
  });
  pi.on("session_before_compact", () => reportAfter(COMPACTION_SILENCE_MS));
  pi.on("agent_settled", (event) => (at(event, "aborted") ? undefined : report?.()));
  return (context, message) => {
    const send = (): Promise<unknown> =>
      hook("StopFailure", context, { last_assistant_message: message, headers });
    // A headless pi shows that it has given up by exiting, so the error can be reported at once.
    if (!plan.interactive) return send();
    report = send;
    return reportAfter(RETRY_SILENCE_MS);
  };
}

/**
 * Gives the function to call when a run has been aborted. The task waits for its person only once pi has settled,
 * since until then pi queues a prompt and does not send it. An older pi is idle by the end of its run.
 */
function relayInterruptions(pi: Pi, hook: Hook): (context: Context) => unknown {
  let isAborted = false;
  pi.on("agent_start", () => {
    isAborted = false;
  });
  pi.on("agent_settled", (event, context) =>
    isAborted || at(event, "aborted") ? hook("Interrupt", context) : undefined,
  );
  return (context) => {
    isAborted = true;
    return pi.registerMcpServer ? undefined : hook("Interrupt", context);
  };
}

function relayTurns(pi: Pi, plan: Plan, hook: Hook, awaitHandlers: AwaitHandlers): void {
  const onError = relayFailures(pi, plan, hook);
  const onAbort = relayInterruptions(pi, hook);
  let settled: Promise<void> = Promise.resolve();
  let settle: (() => void) | undefined;
  let run: AbortSignal | undefined;
  let hasAnswered = false;
  let lagTimer: NodeJS.Timeout | undefined;
  const letExit = (): void => {
    settle?.();
    settle = undefined;
  };
  const onRest = (isCertain: boolean): void => {
    lagTimer = setTimeout(letExit, isCertain ? 0 : LAG_MS);
  };
  const endRun = async (event: unknown, context: Context): Promise<"answered" | "goes-on" | "cut-short"> => {
    const last = listAt(event, "messages").findLast((message) => textAt(message, "role") === "assistant");
    const stopReason = textAt(last, "stopReason");
    if (stopReason === "aborted" || run?.aborted) await onAbort(context);
    else if (stopReason === "error") await onError(context, textAt(last, "errorMessage") ?? "");
    else if (!context.hasPendingMessages()) {
      const answer = await hook("Stop", context, { last_assistant_message: contentAt(last, "content") });
      return deliver(pi, textAt(answer, "reason"), "followUp") ? "goes-on" : "answered";
    }
    return "cut-short";
  };
  pi.on("agent_start", (_event, context) => {
    run = context.signal;
    hasAnswered = false;
    clearTimeout(lagTimer);
    if (settle) return;
    settled = new Promise((resolve) => {
      settle = resolve;
    });
  });
  pi.on("agent_end", async (event, context) => {
    const ending = await endRun(event, context).catch((error) => {
      letExit();
      throw error;
    });
    hasAnswered = ending === "answered";
    // An older pi has no event after `agent_end`.
    if (hasAnswered && !pi.registerMcpServer) awaitHandlers(event, context, onRest);
    else if (ending !== "goes-on") letExit();
  });
  pi.on("agent_settled", (event, context) => {
    if (hasAnswered && plan.interactive) awaitHandlers(event, context, onRest);
  });
  // An older pi, headless, shuts down without waiting for the handlers of `agent_end`.
  pi.on("session_shutdown", (_event, context) =>
    !plan.interactive && context.isIdle() ? settled : undefined,
  );
}

function attachTools(pi: Pi, plan: Plan): void {
  if (pi.registerMcpServer) {
    const [command, ...args] = [...plan.paneward, "mcp"];
    pi.registerMcpServer("paneward", { command, args, timeout: plan.patienceSeconds, exposure: "direct" });
    return;
  }
  let bridge: { close(): Promise<void> } | undefined;
  pi.on("session_start", async () => {
    bridge ??= await (await import("./mcp-bridge.js")).bridgeTools(pi, plan);
  });
  pi.on("session_shutdown", () => bridge?.close());
}

export default function attachPaneward(pi: Pi): void {
  const attemptDir = process.env[ATTEMPT_DIR_VARIABLE] ?? "";
  const plan = readPlan(attemptDir);
  if (plan === null) throw new Error("This extension works only in a pi that paneward has started.");
  const hook = hookOf(plan);
  const awaitHandlers = recordStates(pi, attemptDir);
  relayPrompts(pi, plan, hook);
  relayTools(pi, hook);
  relayTurns(pi, plan, hook, awaitHandlers);
  if (plan.hasBudget) pi.on("context", async (_event, context) => void (await hook(BEFORE_MODEL, context)));
  attachTools(pi, plan);
}
