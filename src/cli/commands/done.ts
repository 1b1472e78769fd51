import { readFileSync } from "node:fs";
import { ask, workerAddress } from "../../broker/client.js";
import { messageOf, usageError } from "../../core/errors.js";
import { checkSize, LIMITS } from "../../core/limits.js";
import { type Invocation, report } from "../invocation.js";

function resultOf({ args, options: { file } }: Invocation<{ file?: string }>): string | null {
  if (file === undefined) return args.length > 0 ? args.join(" ") : null;
  if (args.length > 0)
    throw usageError("bad_usage", "The result is given twice.", "Give a text or --file, not both.");
  try {
    return readFileSync(file === "-" ? 0 : file, "utf8");
  } catch (error) {
    throw usageError(
      "result_file_missing",
      `The result cannot be read: ${messageOf(error)}.`,
      "Check the path.",
    );
  }
}

export default async function done(invocation: Invocation<{ file?: string }>): Promise<number> {
  const address = workerAddress(invocation.env);
  const result = resultOf(invocation);
  checkSize("A result", result ?? "", LIMITS.resultBytes);
  await ask(address, "done", { result });
  return report(invocation, { ok: true });
}
