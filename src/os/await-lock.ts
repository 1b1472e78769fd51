import type { Environment } from "../core/team.js";
import { loadExeca } from "./execa.js";
import { type FileLock, openLock, tryLock } from "./file-lock.js";
import { bareEnv, ownProgram } from "./own-programs.js";

interface Patience {
  onWait?: (() => void) | undefined;
  signal?: AbortSignal | undefined;
}

/**
 * Calls `use` with a file or folder locked, once its holder has let go. A thread that waits for a lock cannot be
 * stopped, and would keep this process from exiting. So a child waits, on a descriptor that the two share.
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
        // The types know of no descriptor above 9.
        stdin: lock.fd as 0,
        ...(signal && { cancelSignal: signal }),
      });
    }
    return await use();
  } finally {
    lock.release();
  }
}
