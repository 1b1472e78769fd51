import { usageError } from "../../core/errors.js";
import { didYouMean } from "../../core/suggest.js";
import { candidatesFor } from "../completion/candidates.js";
import { formatCandidate, parseLine } from "../completion/line.js";
import { SCRIPTS, type Shell } from "../completion/scripts.js";
import { type Invocation, report } from "../invocation.js";

export default async function completion(invocation: Invocation<{ line?: string }>): Promise<number> {
  const { args, options, cwd, env } = invocation;
  const shell = args[0] as Shell;
  const shells = Object.keys(SCRIPTS);
  if (!shells.includes(shell)) {
    const message = `There is no completion for "${shell}".${didYouMean(shell, shells)}`;
    throw usageError("bad_usage", message, `Choose from: ${shells.join(", ")}.`);
  }
  if (options.line === undefined) return report(invocation, { script: SCRIPTS[shell] }, SCRIPTS[shell]);

  const line = parseLine(options.line);
  const candidates = await candidatesFor(invocation.commands ?? [], line, { cwd, env });
  if (candidates === "files") return report(invocation, { candidates }, "files");
  const lines = candidates.map((candidate) => formatCandidate(shell, candidate, line));
  return report(invocation, { candidates }, ["words", ...lines].join("\n"));
}
