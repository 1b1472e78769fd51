import { mkdirSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../core/errors.js";
import type { ProcessIdentity } from "../core/state.js";
import { identify, isAlive } from "../process/identity.js";
import { parseObject } from "../wire/lines.js";

// A lock is a series of numbered symbolic links, each naming a process; the highest number is the holder.
// Making a link is atomic and fails if it exists, so of all who find the holder dead, one makes the next.
// No link is ever removed, which is what rules out the races of stealing a lock file.

export type LockName = "runner" | "keeper" | "operator";

function latest(runDir: string, name: LockName): { number: number; holder: ProcessIdentity | null } {
  let number = 0;
  try {
    for (const entry of readdirSync(join(runDir, "locks"))) {
      if (entry.startsWith(`${name}.`)) number = Math.max(number, Number(entry.slice(name.length + 1)) || 0);
    }
    const holder = parseObject(
      readlinkSync(join(runDir, "locks", `${name}.${number}`)),
    ) as ProcessIdentity | null;
    return { number, holder: holder && isAlive(holder) ? holder : null };
  } catch (error) {
    // No lock yet, or one that a copy of the folder has turned into a plain file.
    if (codeOf(error) === "ENOENT" || codeOf(error) === "EINVAL") return { number, holder: null };
    throw error;
  }
}

export function lockHolder(runDir: string, name: LockName): ProcessIdentity | null {
  return latest(runDir, name).holder;
}

export type LockResult = { release: () => void } | { holder: ProcessIdentity };

export function acquireLock(runDir: string, name: LockName): LockResult {
  mkdirSync(join(runDir, "locks"), { recursive: true, mode: 0o700 });
  const link = (number: number, target: string): void =>
    symlinkSync(target, join(runDir, "locks", `${name}.${number}`));
  for (;;) {
    const { number, holder } = latest(runDir, name);
    if (holder) return { holder };
    try {
      link(number + 1, JSON.stringify(identify(process.pid)));
      return { release: () => link(number + 2, "free") };
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}
