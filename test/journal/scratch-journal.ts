import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** The path of a journal that is not there yet, in a folder that ends with the test. */
export function scratchJournal() {
  const folder = mkdtempSync(join(tmpdir(), "pw-journal-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "events.jsonl");
}

export const ATTEMPT = { runId: "r1", taskId: "build", attempt: 2 };

export function record(type, data = {}, overrides = {}) {
  return { v: 1, ts: "2026-01-05T10:00:00.000Z", type, ...ATTEMPT, ...overrides, data };
}

export const lineOf = (value) => `${JSON.stringify(value)}\n`;
