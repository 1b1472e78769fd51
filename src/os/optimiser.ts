/**
 * The flag is changed only after this delay, when Node's own modules have loaded. Their code cache is valid only under
 * V8's usual flags.
 */
const AFTER_START_MS = 20;

/**
 * Switches V8's optimiser off, for a process that spends its time in system calls. There the optimiser takes more CPU
 * from the workers than it saves.
 */
export function restOptimiser(): void {
  setTimeout(() => {
    const { setFlagsFromString } = process.getBuiltinModule("node:v8");
    setFlagsFromString("--no-opt");
    // The launcher saves compiled code on exit, and that cache too is valid only under the usual flags.
    process.prependListener("exit", () => setFlagsFromString("--opt"));
  }, AFTER_START_MS).unref();
}

/** Switches the optimiser on again, for when the process has heavy computing to do after all. */
export function wakeOptimiser(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--opt");
}
