import { messageOf, PanewardError } from "../../core/errors.js";
import { type DispatchRequest, dispatch } from "../../dispatch/dispatch.js";
import { type DispatchOutcome, unserved } from "../../dispatch/outcome.js";
import { EXIT, type Invocation, printJson } from "../invocation.js";

function print(outcome: DispatchOutcome): number {
  printJson(outcome);
  return outcome.exitCode;
}

/** Prints an error as a dispatch outcome. Callers always parse that one JSON shape, even after a bad command line. */
export function printRefusal(error: unknown): number {
  const known = error instanceof PanewardError ? error : null;
  const output = [messageOf(error), known?.remedy].filter(Boolean).join("\n");
  return print(unserved([], output, known?.kind === "usage" ? EXIT.usage : EXIT.needsPerson));
}

export default async function run({ options, cwd, env }: Invocation<DispatchRequest>): Promise<number> {
  const abort = new AbortController();
  // A hang-up aborts too: nobody is left to read the answer, and the agent must not go on working unwatched.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => abort.abort());
  return print(await dispatch(options, { cwd, env, stateDir: options.stateDir }, abort.signal));
}
