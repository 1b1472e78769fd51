import type { AgentSignal, Answer } from "../core/agent-signals.js";
import type { NextMove } from "../core/decide/budget.js";
import type { Acts } from "../core/rules/acts.js";

export type CallEffect = "edit" | "external";

/** The reply that a question gets in an unattended run. */
export const NOBODY_ANSWERS = {
  message: "Nobody is there to answer: the run is unattended.",
  remedy: "Decide for yourself if that is safe. Otherwise stop, and say what you need.",
};

export interface HoldRequest {
  /** Null for an agent's tool call, whose key is made from a digest of `input`. */
  key: string | null;
  effect: CallEffect;
  summary: string;
  /** The exact call, as the operator will see it. For an agent: the tool's name and its input. */
  input: string;
  /** Works out what the call does. Called only if the run's rules need to know. */
  readActs?(): Acts;
}

export interface HoldOutcome {
  id: string;
  status: "approved" | "denied" | "expired" | "cancelled" | "superseded";
  reason: string | null;
  /** What denied the call, if it was not a person. */
  by?: string;
}

/**
 * What an agent's hooks can ask of their run. Every method throws a PanewardError when the token is
 * refused, or when it needs a runner and none returns in time.
 */
export interface HookApi {
  /** Works with no runner alive. Ignored when `sessionId` is not the attempt's own session. */
  signal(sessionId: string | null, signal: AgentSignal): Promise<void>;
  /**
   * Reports the end of a turn, and waits while the task has live children. If a text is returned (steering messages,
   * children's results), the agent must take the text as its next turn. Otherwise a task in a pane completes, unless
   * something is pending or the end is `provisional`. Works with no runner alive.
   */
  endTurn(sessionId: string | null, turn: Answer & { provisional?: boolean }): Promise<string | null>;
  /** Whether the budgets allow the agent's next move. If not, the attempt is being ended. Works with no runner alive. */
  maySpend(next: NextMove): Promise<boolean>;
  /** Takes the steering messages that nobody has read yet. */
  inbox(): Promise<string[]>;
  /** Waits until the call is decided. */
  hold(request: HoldRequest): Promise<HoldOutcome>;
  /** Like `hold`, for a call that the agent does not ask permission for. Null if no deny rule is against the call. */
  screen(request: HoldRequest): Promise<HoldOutcome | null>;
  /** Gives whether the run is unattended, and if so records that nobody answered this question. */
  askInDialog(text: string): Promise<boolean>;
  /** Settles the pending tool call with this `input`, if any, as answered in the agent's own dialog. */
  answeredInDialog(input: string, approved: boolean): Promise<void>;
}
