import type { NextMove } from "../../core/decide/budget.js";
import type { Environment } from "../../core/team.js";
import type { AgentChoice } from "../adapter.js";
import type { ApiError } from "../classify.js";
import type { Plan } from "../plan.js";
import type { ModelCall } from "../prices/model-call.js";
import type { ToolCall } from "../tool-call.js";
import type { Order } from "./order.js";

/** What is known as an agent's process is started. */
export interface Start {
  order: Order;
  plan: Plan;
  attemptDir: string;
  env: Environment;
}

/** The client's side, for a dialect that learns of things outside the protocol's own messages. */
export interface Client {
  sessionId: string;
  model: string;
  /** Aborts when the agent's process has gone. */
  signal: AbortSignal;
  /** If this work fails, the agent is stopped with its error. */
  beside(work: Promise<unknown>): void;
  /** A sign of life. */
  stir(): void;
  spent(call: ModelCall, next?: NextMove): void;
  /** The agent is about to repeat a request that has failed `failures` times. */
  retrying(failures: number, error: ApiError): void;
  /** Gives null for a tool call that may run, and otherwise why it may not. */
  decide(toolCall: unknown): Promise<string | null>;
  /** Takes the messages that wait for the agent. */
  takeMessages(): Promise<string[]>;
}

/** Follows one process of an agent. */
export interface Listener {
  /** Gets each update of the live session, before the client does. */
  onUpdate?(update: unknown): void;
  /** Reports the usage that is still missing, as a turn ends. */
  catchUp?(): void | Promise<void>;
  /** Answers the agent's own methods. */
  methods?: Record<string, () => Promise<unknown>>;
}

export interface Setup {
  /** They come before the user's arguments. */
  args: string[];
  env?: Environment;
  /** Set where the arguments give the agent paneward's MCP server. */
  hasMcp?: true;
  /** Where it is set, it counts the usage. */
  listen?(client: Client): Listener | Promise<Listener>;
}

/** Where an agent departs from the protocol, or goes beyond it. Any other agent has none of this. */
export interface Dialect {
  title?: string;
  versionsTried?: string;
  /** Where it is set, it also passes on the task's model. */
  setUp?(start: Start): Setup | Promise<Setup>;
  /** Set where the model of a loaded session is the one that it had, whatever the set-up says. */
  keepsModel?: true;
  /** The name of a model, from the id that its sessions give it. */
  modelOf?(id: string): string;
  expectedCall?(choice: AgentChoice): ModelCall | null;
  /**
   * How a message reaches it in mid-turn: as a second prompt, or by cutting the turn short where it waits for a
   * permission. Otherwise the message is its next turn, unless its listener takes it.
   */
  steeredBy?: "second-prompt" | "cut";
  /** Set where `session/cancel` loses the turn. The process is ended instead, and the session loaded again. */
  cancelDropsTurn?: true;
  /** Set where it drops a prompt whose first request has failed. */
  forgetsFailedPrompt?: true;
  /** Set where the input of a call may follow the request to allow it. */
  inputComesLate?: true;
  /** What to do when it has not started paneward's MCP server. */
  mcpRemedy?: string;
  /** The name of a call's tool, where its kind does not say enough. An MCP tool is `mcp__SERVER__TOOL`. */
  toolOf?(toolCall: unknown): string | null;
  /** Its tools of no kind that change nothing outside the conversation. */
  thoughts?: string[];
  /** A shell call's line and folder, where `rawInput` does not have them as `command` and `cwd`. */
  shellOf?(toolCall: unknown): { command: string | null; cwd: string | null };
  /** Why a call cannot work over ACP, in words for the model. */
  objectTo?(call: ToolCall): string | null;
  correctError?(error: ApiError): ApiError;
  /** How its own UI is started in a session. With `namesNew`, the UI makes a new session under the given id. */
  ownUi?: {
    namesNew?: true;
    setUp(start: Start, sessionId: string, isNew: boolean): Setup | Promise<Setup>;
  };
}
