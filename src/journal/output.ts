import { LIMITS } from "../core/limits.js";
import { plainOutput } from "../core/plain-text.js";
import { resultOf } from "../core/reopening.js";
import type { Task } from "../core/state.js";
import { attemptFile } from "./layout.js";
import { readLogEnd } from "./log-reader.js";
import type { RunStore } from "./store.js";

/** What a task gives to those who wait for it: its result. A command that reported no result gives its output. */
export function resultOrOutput(store: RunStore, task: Task): string {
  const attempt = task.attempts.at(-1);
  const result = resultOf(task);
  if (result) return store.read(result);
  if (!attempt || attempt.agent) return "";
  return plainOutput(
    readLogEnd(attemptFile(store.runDir, attempt, "log"), LIMITS.resultBytes / 16),
  ).trimEnd();
}
