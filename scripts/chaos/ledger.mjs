import { appendFileSync, readFileSync } from "node:fs";

// A round's workers, tools, services and operator each write what they do to one file, a line at a time.

export function parseLedger(text) {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => {
      const [what, taskId, attempt, detail] = line.split(" ");
      return { what, taskId, attempt: Number(attempt), detail };
    });
}

export const readLedger = (file) => parseLedger(readFileSync(file, "utf8"));

/** For those who write from outside any attempt. */
export const note = (file, what, taskId, detail = "") =>
  appendFileSync(file, `${what} ${taskId} - ${detail}\n`);

export const only = (entries, wanted) => entries.filter(({ what }) => what === wanted);
