import { refusal } from "../../core/errors.js";
import { harmlessLine } from "../../core/plain-text.js";
import { commandFor, type RunAddress } from "../../core/quote.js";
import type { Environment } from "../../core/team.js";
import type { Git, Worktree } from "../worktrees.js";
import type { Trail } from "./trail.js";

const MOST_NAMED = 20;

export interface TimedCommand {
  argv: string[];
  timeoutMs: number | null;
}

/** What to land, and where. The order is plain JSON, since the keeper passes it to a process. */
export interface LandOrder extends RunAddress {
  taskId: string;
  attempt: number;
  /** Null means the branch that the task's worktree started from. */
  into: string | null;
  squash: boolean;
  /** The user's message for the commits that the landing makes. */
  message: string | null;
  /** The message for such a commit, if the user gives none. */
  title: string;
  copy: string[];
  setup: TimedCommand | null;
  check: TimedCommand | null;
}

/** What one landing works with, while it has its turn on the branch. */
export interface Lander {
  order: LandOrder;
  worktree: Worktree;
  into: string;
  trail: Trail;
  git: Git;
  env: Environment;
  /** Where set-up, hooks and the check print to. */
  outputFd: number;
  say(line: string): void;
  signal: AbortSignal | undefined;
}

export function nameFiles(files: string[]): string {
  const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : "";
  return harmlessLine(files.slice(0, MOST_NAMED).join(", ")) + more;
}

/** The command that tries the same landing again. */
export function mergeCommand(order: LandOrder, into: string): string {
  return commandFor(order, "merge", order.taskId, "--into", into, ...(order.squash ? ["--squash"] : []));
}

/** The error for a landing that has landed nothing. `first` is what must be done before another try. */
export function notLanded({ order, into }: Lander, code: string, message: string, first: string): Error {
  return refusal(code, message, `${first}, then: ${mergeCommand(order, into)}`);
}
