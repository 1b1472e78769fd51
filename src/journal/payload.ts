import { mkdirSync, readFileSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { sha256 } from "../core/digest.js";
import type { Draft } from "../core/events/index.js";
import { formatBytes, LIMITS } from "../core/limits.js";
import type { Payload } from "../core/state.js";
import { writeWhole } from "../os/files.js";
import { taskFolder } from "./layout.js";

const INLINE_CHARACTERS = 4096;

function withinLimit(text: string): string {
  if (Buffer.byteLength(text) <= LIMITS.resultBytes) return text;
  const notice = `\n[paneward: cut here, at the limit of ${formatBytes(LIMITS.resultBytes)}]`;
  return Buffer.from(text).toString("utf8", 0, LIMITS.resultBytes - notice.length - 3) + notice;
}

/** Moves an event's long text to a file in its task's folder, and leaves the text's start in the event. */
export function spill(runDir: string, draft: Draft): Draft {
  const data = draft.data as Record<string, unknown>;
  const field = "result" in data ? "result" : "input";
  const text = data[field];
  if (typeof text !== "string" || text.length <= INLINE_CHARACTERS || !("taskId" in draft)) return draft;
  const folder = taskFolder(runDir, draft.taskId);
  const file = join(folder, `${field}-${sha256(text).slice(0, 12)}.txt`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeWhole(file, withinLimit(text), { fsync: true });
  const spilled = { [field]: text.slice(0, INLINE_CHARACTERS), [`${field}File`]: relative(runDir, file) };
  return { ...draft, data: { ...data, ...spilled } } as Draft;
}

export function readPayload(runDir: string, { text, file }: Payload): string {
  if (file === null) return text;
  // A worker may have written the event, so the path is checked before it is read.
  const path = resolve(runDir, file);
  const stats = path.startsWith(`${runDir}/`) ? statSync(path, { throwIfNoEntry: false }) : undefined;
  if (stats?.isFile() && stats.size <= LIMITS.resultBytes) return readFileSync(path, "utf8");
  return `${text}\n[paneward: the rest was in ${file}, which is missing]`;
}
