import { closeSync, fdatasyncSync, fstatSync, openSync, readSync, writeSync } from "node:fs";
import { codeOf, messageOf, PanewardError } from "../core/errors.js";
import type { Draft } from "../core/events/index.js";
import { commandFor, type RunAddress } from "../core/quote.js";
import { FORMAT, journalFile } from "./layout.js";

export function isDiskFull(error: unknown): boolean {
  return ["ENOSPC", "EDQUOT", "EFBIG", "disk_full"].includes(codeOf(error) ?? "");
}

/** Whether an error stops the whole run, and not just one task. */
export function isFatal(error: unknown): boolean {
  return isDiskFull(error) || ["journal_unwritable", "broken_invariant"].includes(codeOf(error) ?? "");
}

const FULL = ["The disk is full: cannot", "Free some space"];
const FAULTS: Record<string, string[]> = {
  ENOSPC: FULL,
  EDQUOT: FULL,
  disk_full: FULL,
  EFBIG: ["A file has met the limit on its size: cannot", "Allow larger files (ulimit -f)"],
  EMFILE: ["Cannot", "Allow more open files (ulimit -n)"],
  EIO: ["The disk has failed: cannot", "Check the disk"],
};

export function writeFailure({ runDir, runId }: RunAddress, cause: unknown): PanewardError {
  const [fault, cure] = FAULTS[codeOf(cause) ?? ""] ?? ["Cannot", "Make the folder writable"];
  return new PanewardError(isDiskFull(cause) ? "disk_full" : "journal_unwritable", {
    message: `${fault} write to ${runDir} (${messageOf(cause)}). No new work is started.`,
    remedy: `${cure}, then: ${commandFor({ runDir, runId }, "resume")}`,
    cause,
  });
}

export function journalLost({ runDir, runId }: RunAddress): PanewardError {
  return new PanewardError("journal_lost", {
    message: `The journal of run ${runId} in ${runDir} was moved, removed or cut short. Live workers go on, and no new work is started.`,
    remedy:
      `If it was moved, move it back, then: ${commandFor({ runDir, runId }, "resume")}. Otherwise, once they have ` +
      "ended, run what is left with a --state-dir that no clean-up (git clean -x) reaches.",
  });
}

/** The file's size if its last line has no line break, and otherwise 0. */
function openEnd(fd: number): number {
  const { size } = fstatSync(fd);
  const last = Buffer.allocUnsafe(1);
  return size > 0 && readSync(fd, last, 0, 1, size - 1) === 1 && last[0] !== 0x0a ? size : 0;
}

function endsInTornLine(fd: number): boolean {
  for (let size = openEnd(fd); size > 0; ) {
    // Another process's write appears page by page, and so can look torn.
    // Writing zero bytes waits until that write has finished.
    writeSync(fd, Buffer.alloc(0));
    const before = size;
    size = openEnd(fd);
    if (size === before) return true;
  }
  return false;
}

export const openJournal = ({ runDir }: RunAddress): number => openSync(journalFile(runDir), "a+", 0o600);

/**
 * Appends events in one write, so that no other writer's bytes come between them. Without `fd`, the file is opened each
 * time. That costs microseconds, and never writes to a file that has since been replaced.
 */
export function appendEvents(
  run: RunAddress,
  drafts: readonly Draft[],
  options: { fsync?: boolean; fd?: number } = {},
): void {
  const ts = new Date().toISOString();
  const lines = drafts.map(({ type, ...rest }) =>
    JSON.stringify({ v: FORMAT, ts, type, runId: run.runId, ...rest }),
  );
  let fd: number | undefined;
  try {
    fd = options.fd ?? openJournal(run);
    // Another writer may still tear a line between this check and the write. The reader copes with that.
    const bytes = Buffer.from(`${endsInTornLine(fd) ? "\n" : ""}${lines.join("\n")}\n`);
    if (writeSync(fd, bytes) < bytes.length) {
      throw Object.assign(new Error("only part of a record was written"), { code: "ENOSPC" });
    }
    if (options.fsync) fdatasyncSync(fd);
  } catch (error) {
    throw writeFailure(run, error);
  } finally {
    if (fd !== undefined && fd !== options.fd) closeSync(fd);
  }
}
