import { readFileSync } from "node:fs";
import { hasOwnUi } from "../core/attendance.js";
import { lastLines, plainOutput } from "../core/plain-text.js";
import type { Attempt } from "../core/state.js";
import { attemptFile } from "../journal/layout.js";
import { readLogEnd } from "../journal/log-reader.js";
import { stepInView, stepLog } from "../journal/step-log.js";
import type { RunStore } from "../journal/store.js";
import { withFile } from "../os/files.js";
import { createRenderer } from "./render.js";

const LAST_OUTPUT_BYTES = 16 * 1024;
const LONGEST_LINE = 1000;

/** A function that turns a headless agent's log lines into readable text. Null if the log is readable as it is. */
export function rendererFor({ setup }: RunStore, attempt: Attempt): ((line: string) => string | null) | null {
  const adapter = attempt.agent && setup.team.agents[attempt.agent.name]?.adapter;
  if (!adapter || adapter === "command" || hasOwnUi(attempt)) return null;
  return createRenderer(adapter);
}

/** The text on the attempt's screen. The keeper saves it only for a worker that draws over what it has printed. */
export function screenText(store: RunStore, attempt: Attempt): string | null {
  return withFile(attemptFile(store.runDir, attempt, "screen"), null, (fd) => readFileSync(fd, "utf8"));
}

function logText(store: RunStore, attempt: Attempt): string {
  const raw = readLogEnd(attemptFile(store.runDir, attempt, "log"), LAST_OUTPUT_BYTES);
  const render = rendererFor(store, attempt);
  // A record that was cut at its start cannot be rendered.
  const whole = raw.split("\n").slice(Buffer.byteLength(raw) >= LAST_OUTPUT_BYTES ? 1 : 0);
  return render ? whole.flatMap((line) => render(line) ?? []).join("\n") : raw;
}

export function endOf(text: string, count: number): string[] {
  return lastLines(plainOutput(text), count).map((line) =>
    line.length > LONGEST_LINE ? `…${line.slice(-LONGEST_LINE)}` : line,
  );
}

/** An attempt's last lines of output as plain text, safe to show anywhere. */
export function lastOutput(store: RunStore, attempt: Attempt, count: number): string[] {
  return endOf(screenText(store, attempt) ?? logText(store, attempt), count);
}

/** Like `lastOutput`, but shows the attempt's check or landing while that runs, or after it has failed. */
export function latestOutput(store: RunStore, attempt: Attempt, count: number): string[] {
  const shown = stepInView(attempt);
  const log = shown && stepLog(store.runDir, attempt, shown.step);
  return log ? endOf(readLogEnd(log, LAST_OUTPUT_BYTES), count) : lastOutput(store, attempt, count);
}
