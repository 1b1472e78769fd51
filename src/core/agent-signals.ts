import type { ErrorClass } from "./team.js";
import type { Usage } from "./usage.js";

export interface AgentFailure {
  /** Null for an ordinary failure. */
  errorClass: ErrorClass | null;
  message: string;
  /** When the provider says that it will take requests again (retry-after, or a limit's reset), in epoch ms. */
  retryAtMs: number | null;
}

/** What an agent that has ended its turn is waiting for. `remedy` is a command that ends the wait. */
export interface BackgroundWait {
  reason: string;
  remedy: string | null;
}

/** How an agent has ended a turn. */
export interface Answer {
  text: string;
  /** How many things will wake the agent again: background commands, subagents and scheduled wake-ups. */
  backgroundTasks: number;
  /** Null when the background tasks are the agent's own work, which ends by itself. */
  wait?: BackgroundWait | null | undefined;
}

/**
 * A turn has ended, and no hook has sent the agent back to work.
 * `turn` grows with each turn, so a repeated signal can be told from a new one.
 */
export type TurnEnded = { kind: "turn-ended"; turn: number } & Answer;

/** What an adapter has learnt of a live agent. Repeating a signal is harmless. */
export type AgentSignal =
  /** `recordFile` is the agent's own transcript. Only `switched` replaces the attempt's first session. */
  | { kind: "session" | "switched"; sessionId: string; recordFile: string | null }
  /** A turn is under way: any dialog has been answered, and any interruption is over. */
  | { kind: "working" }
  /** The model has answered at least once. */
  | { kind: "replied" }
  /** A person has sent a prompt of their own. */
  | { kind: "typed" }
  | { kind: "interrupted" }
  | TurnEnded
  | { kind: "dialog"; reason: string }
  | { kind: "usage"; usage: Usage; calls?: number | undefined }
  /** A turn in a pane ended in an API error, while the agent's process lives on. */
  | { kind: "failed"; failure: AgentFailure };
