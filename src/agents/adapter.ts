import { homedir } from "node:os";
import { resolve } from "node:path";
import { quoteCommand } from "../core/quote.js";
import type { Environment } from "../core/team.js";
import { LONGEST_TIMER_MS } from "../os/timer.js";
import type { ApiError } from "./classify.js";
import type { AgentAttempt, AgentLaunch, AgentSession } from "./host.js";
import type { Plan } from "./plan.js";
import type { ModelCall } from "./prices/model-call.js";

/** What an agent's records say of one attempt. */
export interface Reading {
  replied: boolean;
  /** When the agent last went on with its work, or 0. An answer from before that time is not the final answer. */
  activeAtMs: number;
  /**
   * When the agent came to rest after its Stop hooks, or null once it goes on. Unless `isCertain`, it may still go on.
   */
  rest: { atMs: number; isCertain: boolean } | null;
  /** Why the last turn ended with its work undone, although there was no error. */
  halted: string | null;
  /** Whether the agent has refused a tool call that nobody could approve. */
  refusedCalls: boolean;
  /** The last turn's final text, if it finished. */
  finalText: string | null;
  /** The model's latest reply, if that called no tool. It is on record before the agent's hooks end the turn. */
  lastReply: string | null;
  /** The error that the last turn met, unless the model has answered since. */
  error: ApiError | null;
  /** Whether the records say that the agent has given up on `error`. Most agents report that only through a hook. */
  gaveUp: boolean;
  interruptedAtMs: number | null;
  /** When the agent asked the person a question in its own UI. Null once the question is answered. */
  askedAtMs: number | null;
}

/** Counts what one attempt has used, from the lines of the agent's records. */
export interface UsageMeter {
  /** Takes the session's lines from before the attempt. */
  readEarlier?(entry: unknown): void;
  read(entry: unknown): void;
  /** For an agent whose subagents have records of their own. `read` gets their lines from the attempt's time. */
  subagents?: { records(recordFile: string): string[]; read(entry: unknown): void };
  calls(): ModelCall[];
  /** The agent's own figure for all of the calls, where it gives one. */
  costUsd?(): number | null;
}

/** What is known of an agent's attempt before a run starts. */
export type AgentChoice = Pick<AgentAttempt, "definition" | "work" | "cwd" | "env">;

export type Invocation = Pick<AgentLaunch, "argv" | "env" | "stdinFile" | "captureStdout">;

/** How one kind of agent is started. */
export interface Launcher {
  /** Asks the installed program what must be known before a launch. Throws if the program cannot be used. */
  probe?(attempt: AgentAttempt): Promise<unknown>;
  /** The session with its record's path, or null when it was never saved. */
  findSaved(attempt: AgentAttempt, session: AgentSession): AgentSession | null;
  /** Null when the agent chooses the id itself. */
  newSession(attempt: AgentAttempt): AgentSession | null;
  /** The `env` that is returned holds only the variables to add. */
  invoke(attempt: AgentAttempt, plan: Plan): Invocation | Promise<Invocation>;
}

/** A built-in agent: how it is started, and how its records are read. */
export interface Adapter extends Launcher {
  title: string;
  versionsTried: string;
  /**
   * Returns a function that updates `reading` from one line. It gets the session's record first, and then a headless
   * attempt's stdout.
   */
  reader(reading: Reading): (entry: unknown) => void;
  meter(): UsageMeter;
  /**
   * A sample of the model calls that the agent will make, judged by its settings. Null if the agent will choose a model
   * that has a price.
   */
  expectedCall(choice: AgentChoice): ModelCall | null;
  /**
   * Dialogs that the agent may show before its first prompt, each with its meaning. The patterns are matched against
   * the screen in lower case, with no spaces.
   */
  dialogs?: [RegExp, string][];
  /** Set where nothing on its screen can hold up its first prompt. */
  showsNoDialogs?: true;
  /** A file in the attempt's folder whose lines the reader gets too. */
  sideRecord?: string;
  /** Adds what the records leave out to a reading's `halted`. */
  explainHalt?(reason: string, attempt: AgentAttempt): string;
  /** What can keep the agent from running paneward's hooks, though its probe has passed. */
  hooksOffBy?: string;
  /**
   * For an agent whose record can miss an interruption: the folder of its status files, and since when it has been
   * idle.
   */
  status?: {
    folder(recordFile: string): string;
    idleSinceMs(folder: string, sessionId: string): number | null;
  };
}

/** How long a hook or an MCP call may take, in whole seconds. */
export function patienceSeconds(attempt: AgentAttempt): number {
  return Math.min(Math.ceil(attempt.hookTimeoutMs / 1000), Math.floor(LONGEST_TIMER_MS / 1000) - 3600);
}

/**
 * The hook command that runs before each tool call. Any failure becomes exit code 2 with a reason, because an agent
 * goes ahead with the call after any other kind of failure.
 */
export function screeningCommand({ paneward }: AgentAttempt): string {
  return `${quoteCommand([...paneward, "hook"])} || { echo 'paneward could not check this call.' >&2; exit 2; }`;
}

/** The argv that starts a built-in agent, before any flag. */
export function programOf({ definition }: AgentAttempt): string[] {
  const command = definition.command ?? [definition.adapter];
  return typeof command === "string" ? ["/bin/sh", "-c", `${command.trimEnd()} "$@"`, "sh"] : command;
}

export function userArgs({ definition, work }: AgentChoice): string[] {
  return [...definition.args, ...work.args];
}

export function hasFlag(args: string[], ...flags: string[]): boolean {
  return args.some((arg) => flags.some((flag) => arg === flag || arg.startsWith(`${flag}=`)));
}

/** Splits the values of a flag, in either spelling, from the other arguments. */
export function takeFlag(args: string[], ...flags: string[]): { values: string[]; rest: string[] } {
  const values: string[] = [];
  const rest: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (flags.includes(arg)) values.push(args[++index] ?? "");
    else if (hasFlag([arg], ...flags)) values.push(arg.slice(arg.indexOf("=") + 1));
    else rest.push(arg);
  }
  return { values, rest };
}

/** The agent's own name for the task's role. */
export function roleOf({ definition, work }: AgentAttempt): string | null {
  if (work.role === null) return null;
  return Object.hasOwn(definition.roles, work.role) ? (definition.roles[work.role] ?? null) : work.role;
}

/** An agent's own folder: where `variable` points, else `name` in the worker's home. */
export function agentHome(attempt: AgentChoice, variable: string, name: string): string {
  const env: Partial<Environment> = attempt.env;
  return resolve(attempt.cwd, env[variable] || resolve(env.HOME || homedir(), name));
}
