import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Answer } from "../core/agent-signals.js";
import type { AgentDefinition, Price } from "../core/team.js";
import { tailEntries } from "../journal/tail.js";
import { writeWhole } from "../os/files.js";
import type { AgentSession } from "./host.js";

/** The variable that gives hooks the attempt's folder. With it, the hook command can be the same for every attempt. */
export const ATTEMPT_DIR_VARIABLE = "PANEWARD_AGENT_DIR";

/** What was decided at an attempt's launch, for its hooks and for a later runner. */
export interface Plan {
  adapter: AgentDefinition["adapter"];
  interactive: boolean;
  cwd: string;
  paneward: string[];
  /** How long a hook or an MCP call may take. */
  patienceSeconds: number;
  promptFile: string;
  /** The agent is started with no prompt, so its first prompt is a person's. */
  silent?: boolean;
  resumed: boolean;
  session: AgentSession | null;
  /** Where this attempt's part of the agent's own record starts. */
  recordOffset: number;
  /** Whether a turn's end waits for the agent's records to confirm it. An older paneward's plan lacks this. */
  confirmsTurns?: boolean;
  hasBudget?: boolean;
  prices?: Record<string, Price> | undefined;
  /** The run has deny rules, which every tool call is held against. */
  screens?: boolean;
}

/** What a hook has seen of the attempt's own session. */
export interface Mark {
  /** `turn` is a prompt, or a text that a hook gave the agent in place of stopping. */
  kind: "session" | "turn" | "stop" | "failure";
  atMs: number;
  session: AgentSession;
  /** With a `session` that a person has switched to: where this attempt's part of its record starts. */
  recordOffset?: number;
  /** With `failure`: the agent's words, and the headers of the API's answer where it shows them. */
  message?: string;
  headers?: unknown;
  /**
   * With `stop`, once paneward has let the turn end: the turn's answer, which counts if the user's hooks let it end
   * too.
   */
  answer?: Answer;
  /** With `stop`: the agent has scheduled a prompt for itself. */
  wakesUp?: boolean;
}

const planFile = (attemptDir: string): string => join(attemptDir, "agent-plan.json");

export function writePlan(attemptDir: string, plan: Plan): void {
  writeWhole(planFile(attemptDir), JSON.stringify(plan));
}

export function readPlan(attemptDir: string): Plan | null {
  const file = planFile(attemptDir);
  return existsSync(file) ? (JSON.parse(readFileSync(file, "utf8")) as Plan) : null;
}

export const marksFile = (attemptDir: string): string => join(attemptDir, "agent-hooks.jsonl");

export function addMark(attemptDir: string, mark: Omit<Mark, "atMs">): void {
  appendFileSync(marksFile(attemptDir), `${JSON.stringify({ ...mark, atMs: Date.now() })}\n`, {
    mode: 0o600,
  });
}

/** Gives a function that returns all the marks so far. */
export function tailMarks(attemptDir: string): () => Mark[] {
  const marks: Mark[] = [];
  const drain = tailEntries(marksFile(attemptDir), 0, (entry) => marks.push(entry as Mark));
  return () => {
    drain();
    return marks;
  };
}

/** The mark that names the session which the attempt is in. */
export function sessionMarkOf(marks: Mark[]): Mark | undefined {
  return marks.findLast(({ kind }) => kind === "session") ?? marks[0];
}
