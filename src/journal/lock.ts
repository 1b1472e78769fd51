import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { codeOf, refusal } from "../core/errors.js";
import type { RunAddress } from "../core/quote.js";
import type { ProcessIdentity } from "../core/state.js";
import { identify, isAlive } from "../os/identity.js";
import { parseObject } from "../wire/lines.js";

// A lock is a series of numbered files, each naming a process or empty; the highest number is the holder.
// A file is put in place by a hard link, which is atomic and fails if the name exists, so of all who find
// the holder dead, one makes the next. None is ever removed, which rules out the races of stealing a lock.

export type LockName = "runner" | "keeper" | "operator";

/** `runDir` is where the run was when the lock was taken. */
type Holder = ProcessIdentity & { runDir?: string };

const lockFile = (runDir: string, name: LockName, number: number): string =>
  join(runDir, "locks", `${name}.${number}`);

function latest(runDir: string, name: LockName): { number: number; holder: Holder | null } {
  let number = 0;
  try {
    for (const entry of readdirSync(join(runDir, "locks"))) {
      if (entry.startsWith(`${name}.`)) number = Math.max(number, Number(entry.slice(name.length + 1)) || 0);
    }
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
  const named = number === 0 ? null : parseObject(readFileSync(lockFile(runDir, name, number), "utf8"));
  const holder = named as Holder | null;
  return { number, holder: holder && isAlive(holder) ? holder : null };
}

export function lockHolder(runDir: string, name: LockName): ProcessIdentity | null {
  return latest(runDir, name).holder;
}

/** Where a run was when its first runner started, if that is not where it is. */
export function formerPlace(runDir: string): string | null {
  const file = lockFile(runDir, "runner", 1);
  const first = existsSync(file) ? parseObject(readFileSync(file, "utf8"))?.runDir : null;
  return typeof first === "string" && first !== realpathSync(runDir) ? first : null;
}

/** A copy of a live run, or one that was moved, names processes that neither answer nor write here. */
export function requireUnmoved({ runDir, runId }: RunAddress): void {
  const holder = latest(runDir, "runner").holder ?? latest(runDir, "keeper").holder;
  if (!holder?.runDir || holder.runDir === realpathSync(runDir)) return;
  throw refusal(
    "run_moved",
    `Run ${runId} is live in ${holder.runDir} (process ${holder.pid}), and has been moved or copied from there.`,
    "Use the run there, after moving it back if need be, or wait until that process has ended.",
  );
}

/** An empty file takes no room, so a lock can be let go on a full disk. One whose folder is gone is free already. */
function release(nextFile: string): void {
  try {
    writeFileSync(nextFile, "", { mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
}

export type LockResult = { release: () => void } | { holder: ProcessIdentity };

export function acquireLock(runDir: string, name: LockName): LockResult {
  mkdirSync(join(runDir, "locks"), { recursive: true, mode: 0o700 });
  for (;;) {
    const { number, holder } = latest(runDir, name);
    if (holder) return { holder };
    const draft = join(runDir, "locks", `.${process.pid}-${Math.random().toString(36).slice(2)}`);
    try {
      writeFileSync(draft, JSON.stringify({ ...identify(process.pid), runDir: realpathSync(runDir) }), {
        mode: 0o600,
      });
      linkSync(draft, lockFile(runDir, name, number + 1));
      return { release: () => release(lockFile(runDir, name, number + 2)) };
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    } finally {
      rmSync(draft, { force: true });
    }
  }
}
