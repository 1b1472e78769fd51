import { isatty } from "node:tty";
import { systemTable } from "../os/identity.js";
import type { Invocation } from "./invocation.js";

export const BELL = "\x07";

/** Whether this process may read the keyboard. The system stops a background job that tries. */
export function isInForeground(): boolean {
  const own = systemTable().get(process.pid);
  return !own?.foregroundGroup || own.group === own.foregroundGroup;
}

/** Whether there is a person's terminal to take over. */
export function hasScreen({ options, env }: Invocation): boolean {
  return !options.json && isatty(1) && isatty(0) && env.TERM !== "dumb" && isInForeground();
}

/** Ends this process as an unhandled signal would, at once: no later signal gets a say. */
export function dieBy(signal: NodeJS.Signals): void {
  // A death by signal skips the `exit` handlers, so they are run here.
  process.emit("exit", 1);
  process.removeAllListeners(signal).kill(process.pid, signal);
}

/** Calls `restore` if this process exits, is hung up on or is told to quit, until the returned function is called. */
export function restoreOnExit(restore: () => void): () => void {
  const onSignal = (signal: NodeJS.Signals): void => dieBy(signal);
  const tryTo = (): void => {
    try {
      restore();
    } catch {
      // A terminal that has hung up refuses every call, and does not need restoring.
    }
  };
  // The last to take the terminal is the first to give it back.
  process.prependListener("exit", tryTo).on("SIGHUP", onSignal).on("SIGQUIT", onSignal);
  return () => void process.off("exit", tryTo).off("SIGHUP", onSignal).off("SIGQUIT", onSignal);
}
