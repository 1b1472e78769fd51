/** Node's own modules load from a cache that holds only under the flags it was made with. They have loaded by then. */
const AFTER_START_MS = 20;

/**
 * For a process whose time goes on system calls. V8's optimiser never earns back the core that it takes from
 * the workers.
 */
export function restOptimiser(): void {
  setTimeout(() => {
    const { setFlagsFromString } = process.getBuiltinModule("node:v8");
    setFlagsFromString("--no-opt");
    // The launcher saves compiled code on exit, and that too holds only under the usual flags.
    process.prependListener("exit", () => setFlagsFromString("--opt"));
  }, AFTER_START_MS).unref();
}

/** For when such a process has real computing to do after all. */
export function wakeOptimiser(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--opt");
}
