import type { Dialect } from "./acp/dialect.js";
import type { Adapter } from "./adapter.js";
import type { AgentHooks } from "./agent-hooks.js";
import type { Shown } from "./shown.js";
import type { Tools } from "./tool-call.js";

/** An agent's entry in the registry. Every hook loads all profiles, so the adapter and the hooks are loaded on use. */
export interface Profile {
  /** The variables that it sets for its tools. The first says that it is the caller. */
  markers: string[];
  /** Its files and folders in a project that can make a program run, or change what is allowed. */
  guarded: string[];
  tools: Tools;
  /** The calls that deny rules do not reach, where there are such. It completes "Deny rules do not reach". */
  unscreened?: string;
  /** Set where its usage is known only when a turn ends, if at all, so that no budget can hold it. */
  countsLate?: true;
  /** Set where its UI asks about a held call by itself. */
  asksInOwnUi?: true;
  /** Set where paneward's code runs inside the agent, and answers the quick hooks there. */
  answersOwnHooks?: true;
  /**
   * Set where it exits only once its MCP server's process group is empty, or 2 s have passed. It reaps the server
   * only after that, so the server has to leave the group.
   */
  awaitsServerGroup?: true;
  /** What a reader is shown of one JSON line of its headless output. */
  show(entry: unknown): Shown[];
  /** What a reader is shown of one line of the session's record. */
  showRecord(entry: unknown): Shown[];
  /** Loads the code that the runner uses for this agent. */
  loadAdapter(): Promise<{ createAdapter(): Adapter }>;
  /** For an agent that speaks ACP: the client's side. */
  loadDialect?(): Promise<{ dialect: Dialect }>;
  /** The hooks' side. */
  loadHooks(): Promise<{ hooks: AgentHooks }>;
}
