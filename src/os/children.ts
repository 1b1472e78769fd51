import { constants } from "node:os";
import { checked, libc } from "./libc.js";
import { IS_LINUX, type Platform } from "./platform.js";
import { type SpawnRequest, spawnProcess } from "./spawn.js";

const [ANY_CHILD, WNOHANG, PR_SET_CHILD_SUBREAPER] = [-1, 1, 36];

const waitpid = libc<[number, Int32Array, number]>("int waitpid(int pid, void *status, int options)");
const prctl = libc<[number, "unsigned long", number]>("int prctl(int option, ...)");

export interface Exit {
  exitCode: number | null;
  signal: string | null;
}

function exitOf(status: number): Exit {
  const signal = status & 0x7f;
  if (signal === 0) return { exitCode: (status >> 8) & 0xff, signal: null };
  const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
  return { exitCode: null, signal: name ?? `signal ${signal}` };
}

/** Reaps one child of this process. Returns null while it runs. */
export function reapIfExited(pid: number): Exit | null {
  const status = new Int32Array(1);
  return checked("waitpid", waitpid(pid, status, WNOHANG)) === 0 ? null : exitOf(status[0] as number);
}

/** Starts processes and hears of their exits, with no thread for each. It does not keep Node running. */
export class Children {
  readonly #waiting = new Map<number, (exit: Exit) => void>();
  #adopts = false;

  /**
   * Makes this process the parent of every descendant whose own parent dies, so that ending this process's tree finds
   * them all. From then on this process reaps every child, and so must not start any through Node's `child_process`.
   */
  adoptOrphans(): void {
    this.#adopts = true;
    if (IS_LINUX) prctl(PR_SET_CHILD_SUBREAPER, "unsigned long", 1);
    process.on("SIGCHLD", this.reap);
  }

  spawn(request: SpawnRequest, onExit: (exit: Exit) => void, platform?: Platform): number {
    // The handler is set before the start, or a quick exit would be missed.
    if (!process.listeners("SIGCHLD").includes(this.reap)) process.on("SIGCHLD", this.reap);
    const pid = spawnProcess(request, platform);
    this.#waiting.set(pid, onExit);
    return pid;
  }

  /** Reaps the processes that have exited so far, and calls the `onExit` of each. */
  readonly reap = (): void => {
    const status = new Int32Array(1);
    for (const wanted of this.#adopts ? [ANY_CHILD] : [...this.#waiting.keys()]) {
      for (let pid = waitpid(wanted, status, WNOHANG); pid > 0; pid = waitpid(wanted, status, WNOHANG)) {
        const onExit = this.#waiting.get(pid);
        this.#waiting.delete(pid);
        onExit?.(exitOf(status[0] as number));
      }
    }
    if (!this.#adopts && this.#waiting.size === 0) process.off("SIGCHLD", this.reap);
  };
}
