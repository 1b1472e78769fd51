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
import { isLocked, tryLock } from "../os/file-lock.js";
import { identify, isAlive, pidSpace } from "../os/identity.js";
import { parseObject } from "../wire/lines.js";
import { isDiskFull } from "./append.js";

// Each lock is a kernel lock on a path that every run has. The holder also writes its name to the next of a series of
// numbered files, and the highest number counts. That name is the only lock on a file system without locks, and for
// processes of the first release of format 1. A name file is put in place with a hard link, which fails if the file
// exists. So when several processes find the holder dead, only one of them takes over.

export type LockName = "runner" | "keeper" | "operator";

const LOCKED_PATHS: Record<LockName, string> = { runner: ".", keeper: "locks", operator: "team.json" };

/** `runDir` is where the run was when the lock was taken. */
type Holder = ProcessIdentity & { runDir?: string; pidSpace?: string };

/** Stands for a holder that has not written its name yet, or could not. It matches no process. */
const NAMELESS: Holder = { pid: 0, startTime: "", boot: "" };

const lockFile = (runDir: string, name: LockName, number: number): string =>
  join(runDir, "locks", `${name}.${number}`);

function latest(runDir: string, name: LockName): { number: number; named: Holder | null } {
  let number = 0;
  try {
    for (const entry of readdirSync(join(runDir, "locks"))) {
      if (entry.startsWith(`${name}.`)) number = Math.max(number, Number(entry.slice(name.length + 1)) || 0);
    }
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
  const named = number === 0 ? null : parseObject(readFileSync(lockFile(runDir, name, number), "utf8"));
  return { number, named: named as Holder | null };
}

/**
 * Who holds a lock. The holder may be in another container, where its pid means another process, so check `isAlive`
 * before sending a signal.
 */
export function lockHolder(runDir: string, name: LockName): Holder | null {
  const { named } = latest(runDir, name);
  if (named && isAlive(named)) return named;
  return isLocked(join(runDir, LOCKED_PATHS[name])) ? (latest(runDir, name).named ?? NAMELESS) : null;
}

/** The run's folder when its first runner started, if the run has been moved or copied since. */
export function formerPlace(runDir: string): string | null {
  const file = lockFile(runDir, "runner", 1);
  const first = existsSync(file) ? parseObject(readFileSync(file, "utf8"))?.runDir : null;
  return typeof first === "string" && first !== realpathSync(runDir) ? first : null;
}

/** Refuses a run that is live in another container, machine or folder. Its processes could not be reached from here. */
export function requireWithinReach({ runDir, runId }: RunAddress): void {
  // Only a holder's name says where it is. A new run has none, and need not wait for the native library to load.
  if (!latest(runDir, "runner").named && !latest(runDir, "keeper").named) return;
  const holder = lockHolder(runDir, "runner") ?? lockHolder(runDir, "keeper");
  if (!holder) return;
  if (holder.pidSpace !== undefined && holder.pidSpace !== pidSpace()) {
    const message = `Run ${runId} is live in another container or on another machine, as process ${holder.pid} there.`;
    throw refusal("run_locked", message, "Give this command there.");
  }
  if (!holder.runDir || holder.runDir === realpathSync(runDir)) return;
  throw refusal(
    "run_moved",
    `Run ${runId} is live in ${holder.runDir} (process ${holder.pid}), and has been moved or copied from there.`,
    "Use the run there, after moving it back if need be, or wait until that process has ended.",
  );
}

/**
 * Clears the holder's name by writing an empty file as the next in the series.
 * An empty file takes no room, so this works on a full disk. If the folder is gone, the lock is free already.
 */
function unname(nextFile: string): void {
  try {
    writeFileSync(nextFile, "", { mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== "ENOENT" && !isDiskFull(error)) throw error;
  }
}

export type LockResult = { release: () => void } | { holder: ProcessIdentity };

function writeName(runDir: string, name: LockName): LockResult {
  for (;;) {
    const { number, named } = latest(runDir, name);
    if (named && isAlive(named)) return { holder: named };
    const draft = join(runDir, "locks", `.${process.pid}-${Math.random().toString(36).slice(2)}`);
    const own = { ...identify(process.pid), runDir: realpathSync(runDir), pidSpace: pidSpace() };
    try {
      writeFileSync(draft, JSON.stringify(own), { mode: 0o600 });
      linkSync(draft, lockFile(runDir, name, number + 1));
      return { release: () => unname(lockFile(runDir, name, number + 2)) };
    } catch (error) {
      // `cancel` and `gc` must work on a full disk. The name cannot be written there, so the kernel's lock is enough.
      if (isDiskFull(error)) return { release: () => {} };
      if (codeOf(error) !== "EEXIST") throw error;
    } finally {
      rmSync(draft, { force: true });
    }
  }
}

export function acquireLock(runDir: string, name: LockName): LockResult {
  mkdirSync(join(runDir, "locks"), { recursive: true, mode: 0o700 });
  const held = tryLock(join(runDir, LOCKED_PATHS[name]));
  if (!held) return { holder: lockHolder(runDir, name) ?? NAMELESS };
  let named: LockResult | undefined;
  try {
    named = writeName(runDir, name);
  } finally {
    if (!named || "holder" in named) held.release();
  }
  if ("holder" in named) return named;
  const { release } = named;
  return {
    release() {
      try {
        release();
      } finally {
        held.release();
      }
    },
  };
}
