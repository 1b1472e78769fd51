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

/** The points at which one agent's hooks differ from the behaviour that all agents share. */
export interface AgentHooks {
  /** Holds the session's start until the agent is ready for its prompt. */
  awaitReady?(hook: Hook): Promise<void>;
  /** The events at which the budgets are checked, each with what the agent does next. */
  movesAfter?: Record<string, NextMove>;
  /** The `source` of a session's start where a person has left one conversation for another. */
  switchSources?: string[];
  /** Whether the agent has submitted this prompt to itself. */
  isOwnPrompt?(hook: Hook): boolean;
  /** Text to add to the first prompt, such as the real prompt where the agent was given only a pointer to it. */
  firstContext?(hook: Hook): string | null;
  afterTool?(hook: Hook): Promise<void>;
  /** What will wake the agent after it stops. */
  pending?(hook: Hook): Omit<Answer, "text">;
  /** Whether the agent has scheduled a prompt for itself as it stops. */
  wakesUp?(hook: Hook): boolean;
  /**
   * A next turn's text that is shorter than this is given as added context, and not as the reason for blocking the
   * stop.
   */
  contextCharacters?: number;
  /** Set when nothing else would check the calls of a session that is not the task's. */
  holdsOtherSessions?: boolean;
  /** A tool whose working folder the agent names before the call, but not when it asks for approval. */
  losesFolderOf?: string;
  /** The tool with which the agent asks the person a question, and the reason to show while the task waits. */
  question?: { tool: string; reason: string };
  /**
   * Races with a held call. Resolves to whether the person approved the call in the agent's own dialog, or to null to
   * leave the call pending.
   */
  ownAnswer?(hook: Hook, call: ToolCall, signal: AbortSignal): Promise<boolean | null> | null;
}
