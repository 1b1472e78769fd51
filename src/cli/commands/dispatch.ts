import { messageOf, PanewardError } from "../../core/errors.js";
import { type DispatchRequest, dispatch } from "../../dispatch/dispatch.js";
import { type DispatchOutcome, unserved } from "../../dispatch/outcome.js";
import { EXIT, type Invocation, printJson } from "../invocation.js";
import { cancelOnSignals } from "../supervise.js";

function print(outcome: DispatchOutcome): number {
  printJson(outcome);
  return outcome.exitCode;
}

/** Callers parse one shape whatever happens, so even a bad command line is told in it. */
export function printRefusal(error: unknown): number {
  const known = error instanceof PanewardError ? error : null;
  const output = [messageOf(error), known?.remedy].filter(Boolean).join("\n");
  return print(unserved([], output, known?.kind === "usage" ? EXIT.usage : EXIT.needsPerson));
}

export default async function run({ options, cwd, env }: Invocation<DispatchRequest>): Promise<number> {
  return print(await dispatch(options, { cwd, env, stateDir: options.stateDir }, cancelOnSignals()));
}
