import { ask, workerAddress } from "../../broker/client.js";
import { messageOf, refusal, usageError } from "../../core/errors.js";
import { checkSize, formatBytes, LIMITS } from "../../core/limits.js";
import { readBytes, readToEnd } from "../../team/reader/bytes.js";
import { type Invocation, report } from "../invocation.js";

function readResult(file: string): string {
  let bytes: Buffer | null;
  try {
    bytes = file === "-" ? readToEnd(0, LIMITS.resultBytes) : readBytes(file, LIMITS.resultBytes);
  } catch (error) {
    throw usageError(
      "result_file_missing",
      `The result cannot be read: ${messageOf(error)}.`,
      "Check the path.",
    );
  }
  if (bytes) return bytes.toString();
  throw refusal(
    "too_large",
    `A result may hold ${formatBytes(LIMITS.resultBytes)}, and this one has more.`,
    "Keep the text in a file, and report that file's path as the result.",
  );
}

function resultOf({ args, options: { file } }: Invocation<{ file?: string }>): string | null {
  if (file === undefined) return args.length > 0 ? args.join(" ") : null;
  if (args.length > 0)
    throw usageError("bad_usage", "The result is given twice.", "Give a text or --file, not both.");
  return readResult(file);
}

export default async function done(invocation: Invocation<{ file?: string }>): Promise<number> {
  const address = workerAddress(invocation.env);
  const result = resultOf(invocation);
  checkSize("A result", result ?? "", LIMITS.resultBytes);
  await ask(address, "done", { result });
  return report(invocation, { ok: true });
}
