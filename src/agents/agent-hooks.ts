import type { HookApi } from "../broker/worker-api.js";
import type { Answer } from "../core/agent-signals.js";
import type { NextMove } from "../core/decide/budget.js";
import type { Environment } from "../core/team.js";
import type { AgentSession } from "./host.js";
import type { Mark, Plan } from "./plan.js";
import type { ToolCall } from "./tool-call.js";

/** One call of `paneward hook`. */
export interface Hook {
  event: string;
  input: unknown;
  api: HookApi;
  env: Environment;
  attemptDir: string;
  plan: Plan;
  marks: Mark[];
  session: AgentSession;
  agent: AgentHooks;
}

/** Where an agent differs from what the hooks do for all. */
export interface AgentHooks {
  /** Holds the session's start until the agent is ready for its prompt. */
  awaitReady?(hook: Hook): Promise<void>;
  /** What the agent does next, by the events at which its budgets are looked at. */
  movesAfter?: Record<string, NextMove>;
  /** The `source` of a session's start where a person has left one conversation for another. */
  switchSources?: string[];
  /** Whether the agent has submitted this prompt to itself. */
  isOwnPrompt?(hook: Hook): boolean;
  /** What the first prompt lacks. */
  firstContext?(hook: Hook): string | null;
  afterTool?(hook: Hook): Promise<void>;
  /** What will wake the agent after it stops. */
  pending?(hook: Hook): Omit<Answer, "text">;
  /** Whether it has scheduled a prompt for itself as it stops. */
  wakesUp?(hook: Hook): boolean;
  /** A next turn shorter than this is given as context, and not as the reason for blocking the stop. */
  contextCharacters?: number;
  /** Set when nothing else would check the calls of a session that is not the task's. */
  holdsOtherSessions?: boolean;
  /** A tool whose working folder it names before the call, but not when it asks for approval. */
  losesFolderOf?: string;
  /** The tool with which it asks the person a question, and what the task then waits for. */
  question?: { tool: string; reason: string };
  /** Races a held call: whether the person approved it in the agent's own dialog, or null to leave it pending. */
  ownAnswer?(hook: Hook, call: ToolCall, signal: AbortSignal): Promise<boolean | null> | null;
}
