import type { AgentFailure } from "../core/agent-signals.js";
import { withoutSequences } from "../core/plain-text.js";
import type { Adapter } from "./adapter.js";
import { classifyOutput, failure } from "./classify.js";
import { withoutEcho } from "./command/echo.js";
import { readEnd, sizeOf } from "./files.js";
import { followAttempt, haltOf, type Knowledge, lastFailure } from "./follow.js";
import type { AgentAttempt, AgentProgress, AgentVerdict } from "./host.js";
import { endOfOutput, stdoutAsResult } from "./output.js";
import { readPlan } from "./plan.js";
import type { Pricing } from "./prices/pricing.js";
import { rejectedFlag } from "./rejected-flag.js";
import { turnEndOf } from "./turn-end.js";

interface Exit {
  exitCode: number | null;
  signal: string | null;
}

const OUTPUT_BYTES = 16 * 1024;
const NOT_FOUND_EXIT_CODE = 127;

function describe(name: string, { exitCode, signal }: Exit): string {
  return signal === null ? `${name} exited with code ${exitCode}` : `${name} was ended by ${signal}`;
}

function lastOutput(attempt: AgentAttempt, bytes = OUTPUT_BYTES): string {
  return withoutSequences(endOfOutput(attempt.logFile, bytes).text).replace(/\r\n?/g, "\n");
}

function failureOfExit(attempt: AgentAttempt, exit: Exit, output: string): AgentFailure {
  const found = classifyOutput(describe(attempt.name, exit), output, attempt.definition.errors, Date.now());
  const isMissing = exit.exitCode === NOT_FOUND_EXIT_CODE && found.errorClass === null;
  return isMissing ? { ...found, errorClass: "not_installed" } : found;
}

/**
 * What a headless agent printed apart from its JSON lines. Those hold the conversation, and so may contain any phrase.
 */
function plainLines(attempt: AgentAttempt): string {
  const lines = lastOutput(attempt).split("\n");
  const whole = endOfOutput(attempt.logFile, OUTPUT_BYTES).isCut ? lines.slice(1) : lines;
  return whole.filter((line) => !line.startsWith("{")).join("\n");
}

function unexplained(adapter: Adapter, attempt: AgentAttempt, exit: Exit, prompted: boolean): AgentFailure {
  const unfinished = failure(`${describe(attempt.name, exit)} before it finished a turn.`);
  // Once a pane has shown the prompt, its output holds the conversation, and is not searched for errors.
  if (attempt.interactive && (prompted || exit.exitCode === 0)) return unfinished;
  const output = plainLines(attempt);
  const rejection = prompted ? null : rejectedFlag(adapter, output);
  if (rejection !== null) return failure(rejection, "preflight_failed");
  return exit.exitCode === 0 ? unfinished : failureOfExit(attempt, exit, output);
}

/**
 * Why a headless agent's work is not finished, although the agent gave a final answer. Null if there is no such doubt.
 */
function doubtOf({ title, hooksOffBy }: Adapter, { marks, reading }: Knowledge): string | null {
  if (marks.at(-1)?.wakesUp) return `${title} exited before a wake-up that it had scheduled.`;
  if (marks.length > 0 || !reading.refusedCalls) return null;
  return `${title} refused its own tool calls, because it did not run paneward's hooks. Look for ${hooksOffBy}.`;
}

export function concludeBuiltIn(
  adapter: Adapter,
  attempt: AgentAttempt,
  pricing: Pricing,
  progress: AgentProgress,
  exit: Exit,
): AgentVerdict {
  const follower = followAttempt(adapter, attempt.attemptDir);
  const known = follower.catchUp();
  if (!attempt.interactive) follower.readStdout(attempt.stdoutFile);
  const { reading, marks } = known;
  const facts = {
    usage: follower.spending(pricing)?.usage ?? null,
    session: known.session ?? progress.session,
  };
  const exitedWell = exit.exitCode === 0 && exit.signal === null;
  const undone = haltOf(adapter, attempt, known) ?? (attempt.interactive ? null : doubtOf(adapter, known));
  const headlessText = reading.error || undone !== null ? null : reading.finalText;
  const result = attempt.interactive
    ? (progress.finalText ?? turnEndOf(adapter, known)?.end.text ?? null)
    : headlessText;
  if (result !== null && exitedWell) return { ...facts, failure: null, result };
  const prompted = marks.some(({ kind }) => kind === "turn") && (attempt.interactive || reading.replied);
  // A person who exits the agent has finished the task, unless the agent never got its prompt or met only errors.
  if (attempt.attended && exitedWell && (prompted || attempt.attended === "silent")) {
    // They may exit as soon as they see the answer, before a hook has reported it.
    const answer = reading.lastReply ?? progress.lastAnswer;
    const error = answer ? null : lastFailure(attempt, known);
    return {
      ...facts,
      failure: error && failure(error.message),
      result: error ? null : (answer ?? ""),
    };
  }
  const cause =
    lastFailure(attempt, known) ??
    (undone !== null && exitedWell ? failure(undone) : unexplained(adapter, attempt, exit, prompted));
  return { ...facts, failure: cause, result: null };
}

/**
 * The end of a custom agent's output, without its echo of the prompt. Twice the prompt's size is added to the read,
 * since a terminal makes the echo longer.
 */
function ownWords(attempt: AgentAttempt): string {
  const promptFile = readPlan(attempt.attemptDir)?.promptFile ?? "";
  const promptBytes = sizeOf(promptFile);
  const prompt = withoutSequences(readEnd(promptFile, promptBytes));
  return withoutEcho(lastOutput(attempt, OUTPUT_BYTES + 2 * promptBytes), prompt).slice(-OUTPUT_BYTES);
}

export function concludeCommand(attempt: AgentAttempt, exit: Exit): AgentVerdict {
  const succeeded = exit.exitCode === 0 && exit.signal === null;
  const stdout = stdoutAsResult(attempt.stdoutFile);
  return {
    failure: succeeded ? null : failureOfExit(attempt, exit, ownWords(attempt)),
    result: succeeded || stdout !== "" ? stdout : null,
    usage: null,
    session: readPlan(attempt.attemptDir)?.session ?? null,
  };
}
