import { basename, join } from "node:path";
import { plainOutput } from "../core/plain-text.js";
import type { Attempt } from "../core/state.js";
import type { BuiltInAgent } from "../core/team.js";
import { attemptFile } from "../journal/layout.js";
import { LogReader } from "../journal/log-reader.js";
import type { RunStore } from "../journal/store.js";
import { readEnd } from "./files.js";
import { screenText } from "./last-output.js";
import { readPlan } from "./plan.js";
import { pointerTo } from "./pointer.js";
import { AGENTS } from "./registry.js";
import { createRenderer, renderLines, renderParts } from "./render.js";
import { showPrompt } from "./shown.js";
import { openTranscript } from "./transcript.js";

/** An attempt's output, which may still be growing. */
export interface ReadableLog {
  /** The output that is new since the last call. */
  read(): Iterable<Buffer>;
  /** The remaining output, once no more will be read. */
  end(): Iterable<Buffer>;
  /** The files, besides the attempt's log, whose change may mean more output. */
  files(): string[];
}

/** The attempt's log, as it is, or line by line through `render`. */
export function printedLog(
  { runDir }: RunStore,
  attempt: Attempt,
  lastBytes?: number,
  render?: (line: string) => string | null,
): ReadableLog {
  const reader = new LogReader(attemptFile(runDir, attempt, "log"), lastBytes);
  const readable = render && renderLines(render);
  return {
    *read() {
      for (const chunk of reader.read()) yield readable?.(chunk) ?? chunk;
    },
    end: () => (readable ? [readable(null)] : []),
    files: () => [],
  };
}

/**
 * The text that a UI drew. Used if the UI has saved no conversation, as when it stops at a dialog or rejects a flag.
 */
function* drawnText(store: RunStore, attempt: Attempt): Generator<Buffer> {
  const screen = screenText(store, attempt);
  if (screen !== null) return yield Buffer.from(`${plainOutput(screen).trim()}\n`);
  const log = printedLog(store, attempt, undefined, plainOutput);
  yield* log.read();
  yield* log.end();
}

const wordsOf = (text: string): string => text.replace(/\s+/g, " ").trim();

/** `echoes` are the forms in which the record may repeat the first prompt, which has been shown already. */
function recordedLog(
  store: RunStore,
  attempt: Attempt,
  adapter: BuiltInAgent,
  echoes: string[],
): ReadableLog {
  const { showRecord, tools } = AGENTS[adapter];
  const repeats = echoes.map((echo) => wordsOf(showPrompt(echo)));
  const unread: Buffer[] = [];
  let isEmpty = true;
  let hasEchoed = false;
  const transcript = openTranscript(store.runDir, attempt, (entry) => {
    const parts = showRecord(entry).filter(Boolean);
    const [first] = parts;
    const isEcho = !hasEchoed && typeof first === "string" && repeats.includes(wordsOf(first));
    const text = renderParts(parts.slice(isEcho ? 1 : 0), tools);
    hasEchoed ||= isEcho;
    isEmpty &&= first === undefined;
    if (text !== null) unread.push(Buffer.from(`${text}\n`));
  });
  return {
    read() {
      transcript.catchUp();
      return unread.splice(0);
    },
    end: () => (isEmpty ? drawnText(store, attempt) : []),
    files: transcript.files,
  };
}

/** Wraps a log so that the chunks of its first `read` pass through `change`. */
function withStart(log: ReadableLog, change: (chunks: Iterable<Buffer>) => Iterable<Buffer>): ReadableLog {
  let readings = 0;
  return { ...log, read: () => (readings++ === 0 ? change(log.read()) : log.read()) };
}

/** An agent's conversation as text, and any other attempt's log as it is. The attempt must have been launched. */
export function readableLog(store: RunStore, attempt: Attempt, lastBytes?: number): ReadableLog {
  const attemptDir = attemptFile(store.runDir, attempt, "agent");
  const plan = attempt.agent && readPlan(attemptDir);
  if (!plan) return printedLog(store, attempt, lastBytes);
  const { adapter, interactive, promptFile } = plan;
  const printed = (): ReadableLog => printedLog(store, attempt, lastBytes, createRenderer(adapter));
  // Scripts read a custom agent's log as its output, so no prompt goes before that.
  if (adapter === "command" || (!interactive && lastBytes !== undefined)) return printed();
  // The run's folder may have been moved since the plan named the file.
  const prompt = readEnd(join(attemptDir, basename(promptFile)), Infinity);
  const log = interactive ? recordedLog(store, attempt, adapter, [prompt, pointerTo(promptFile)]) : printed();
  const opening = plainOutput(showPrompt(prompt));
  const whole = withStart(log, function* (chunks) {
    if (opening) yield Buffer.from(`${opening}\n`);
    yield* chunks;
  });
  if (lastBytes === undefined) return whole;
  return withStart(whole, (chunks) => {
    const bytes = Buffer.concat([...chunks]);
    return [bytes.subarray(Math.max(0, bytes.length - lastBytes))];
  });
}
