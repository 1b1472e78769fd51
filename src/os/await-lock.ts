import type { Environment } from "../core/team.js";
import { loadExeca } from "./execa.js";
import { type FileLock, openLock, tryLock } from "./file-lock.js";
import { ownProgram } from "./own-programs.js";
import { bareEnv } from "./variables.js";

interface Patience {
  onWait?: (() => void) | undefined;
  signal?: AbortSignal | undefined;
}

/**
 * Waits for the lock on a file or folder, and calls `use` while holding it. A thread that waits for a lock cannot be
 * stopped, and would keep this process from exiting. So a child process does the waiting, on a descriptor that it
 * shares with this process.
 */
export async function whileLocked<T>(
  path: string,
  env: Environment,
  use: () => Promise<T>,
  { onWait, signal }: Patience = {},
): Promise<T> {
  const free = tryLock(path);
  const lock: FileLock = free ?? openLock(path);
  try {
    if (!free) {
      onWait?.();
      const [node, program] = ownProgram("paneward.cjs", env);
      await loadExeca()(node, [program, "step", "lock"], {
        ...{ cwd: "/", env: bareEnv(env), extendEnv: false },
        // The cast is needed because execa's types allow no descriptor above 9.
        stdin: lock.fd as 0,
        ...(signal && { cancelSignal: signal }),
      });
    }
    return await use();
  } finally {
    lock.release();
  }
}
