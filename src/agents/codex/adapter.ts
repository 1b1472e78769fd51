import { join } from "node:path";
import {
  type Adapter,
  agentHome,
  hasFlag,
  type Invocation,
  patienceSeconds,
  programOf,
  takeFlag,
  userArgs,
} from "../adapter.js";
import { hasEntry } from "../files.js";
import type { AgentAttempt, AgentSession } from "../host.js";
import { at, listAt, textAt } from "../json.js";
import { createMemo } from "../memo.js";
import { ATTEMPT_DIR_VARIABLE, type Plan } from "../plan.js";
import { pointerArgs } from "../pointer.js";
import { CODEX, hookFlags, setting } from "./flags.js";
import { expectedCodexCall } from "./model.js";
import { type CodexFacts, probeArgv, probeCodex } from "./probe.js";
import { codexReader, isPrompt } from "./records.js";
import { explainRefusal, keepPromptHooks } from "./refusal.js";
import { codexMeter, findRollout } from "./usage.js";

/** Flags of `codex exec` that its UI would reject. One task's `args` must serve both. */
const HEADLESS_ONLY = ["--skip-git-repo-check", "--trust", "--ignore-rules"];

function findSaved(attempt: AgentAttempt, { sessionId, recordFile }: AgentSession): AgentSession | null {
  const file =
    recordFile ?? findRollout(join(agentHome(attempt, "CODEX_HOME", ".codex"), "sessions"), sessionId);
  return file !== null && hasEntry(file, isPrompt) ? { sessionId, recordFile: file } : null;
}

/**
 * Flags that cut Codex's own retries short. Codex refuses settings for its built-in providers, so the retry counts are
 * set only for a provider of the user's own.
 */
function retryFlags({ mayRetry }: AgentAttempt, config: unknown, args: string[]): string[] {
  const endless = "unbounded_connection_retries";
  const chosen = at(config, `features.${endless}`) !== undefined || args.some((arg) => arg.includes(endless));
  const provider = `model_providers.${textAt(config, "model_provider")}`;
  const unset = ["request_max_retries", "stream_max_retries"]
    .map((key) => `${provider}.${key}`)
    .filter((key) => textAt(config, `${provider}.name`) && typeof at(config, key) !== "number");
  return [
    ...(chosen ? [] : setting(`features.${endless}`, false)),
    ...unset.flatMap((key) => setting(key, mayRetry ? 1 : 0)),
  ];
}

function mcpFlags(attempt: AgentAttempt): string[] {
  const [command, ...args] = [...attempt.paneward, "mcp"];
  const names = Object.keys(attempt.env).filter((name) => name.startsWith("PANEWARD_"));
  return setting("mcp_servers.paneward", {
    command,
    args,
    // Variables are passed by name, because a value here would show in the list of processes.
    env_vars: [...new Set([...names, "PANEWARD_TOKEN", ATTEMPT_DIR_VARIABLE])],
    default_tools_approval_mode: "approve",
    // The first turn waits only for a server that is required.
    required: true,
    startup_timeout_sec: 60,
    tool_timeout_sec: patienceSeconds(attempt),
  });
}

/**
 * Makes the run's folder writable. The sandbox blocks the run's socket, so `paneward note` and `done` append to the
 * journal themselves.
 */
function writableFlags(attempt: AgentAttempt, config: unknown, args: string[]): string[] {
  const key = "sandbox_workspace_write.writable_roots";
  if (args.some((arg) => arg.includes(key))) return [];
  return setting(key, [...listAt(config, key), attempt.runDir]);
}

function argsFor(attempt: AgentAttempt): string[] {
  const args = userArgs(attempt);
  if (attempt.interactive) return args.filter((arg) => !hasFlag([arg], ...HEADLESS_ONLY));
  const { values, rest } = takeFlag(args, "-a", "--ask-for-approval");
  return [...rest, ...values.flatMap((policy) => setting("approval_policy", policy))];
}

function invoke(attempt: AgentAttempt, plan: Plan, facts: CodexFacts): Invocation {
  const { hookTrust, config, chosen } = facts;
  keepPromptHooks(attempt, facts.promptHooks);
  const { interactive, work } = attempt;
  const args = argsFor(attempt);
  const flags = [
    ...args,
    ...(work.model === null ? [] : [`--model=${work.model}`]),
    ...retryFlags(attempt, config, args),
    ...writableFlags(attempt, config, args),
    // A login shell's profile may reset PATH, and `paneward` would then not be found.
    ...(chosen.includes("allow_login_shell") ? [] : setting("allow_login_shell", false)),
    // Its UI would otherwise ask whether to go back to the folder in which the session began.
    ...(interactive && plan.resumed ? setting("tui.resume_cwd", "current") : []),
    ...mcpFlags(attempt),
    ...hookFlags(attempt),
    ...setting("hooks.state", hookTrust),
  ];
  const resumedId = plan.resumed && plan.session ? [plan.session.sessionId] : [];
  const resume = plan.resumed ? ["resume"] : [];
  // Without --no-daemon, a server that outlives the pane would keep the session locked.
  const words = interactive
    ? [...resume, "--no-daemon", ...flags, "--", ...resumedId, ...pointerArgs(plan)]
    : ["exec", ...flags, ...resume, "--json", ...resumedId, "-"];
  const stdinFile = interactive ? null : plan.promptFile;
  return { argv: [...programOf(attempt), ...words], env: {}, stdinFile, captureStdout: !interactive };
}

export function createAdapter(): Adapter {
  const memo = createMemo<CodexFacts>();
  const probe = (attempt: AgentAttempt): Promise<CodexFacts> =>
    memo([probeArgv(attempt), attempt.cwd, agentHome(attempt, "CODEX_HOME", ".codex")], () =>
      probeCodex(attempt),
    );
  return {
    ...CODEX,
    probe,
    findSaved,
    newSession: () => null,
    invoke: async (attempt, plan) => invoke(attempt, plan, await probe(attempt)),
    reader: codexReader,
    meter: codexMeter,
    expectedCall: expectedCodexCall,
    explainHalt: explainRefusal,
    dialogs: [
      [/hooksneedreview/, "asks for a review of its hooks"],
      [/signinwithchatgpt/, "asks for a login"],
    ],
  };
}
