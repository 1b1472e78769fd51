import { harmless } from "../../core/plain-text.js";
import { chosenRun } from "../chosen-run.js";
import { EXIT, type Invocation, pour } from "../invocation.js";

export default async function events(invocation: Invocation<{ follow?: boolean }>): Promise<number> {
  const { json, follow = false } = invocation.options;
  const run = chosenRun(invocation, "read");
  // `JSON.stringify` leaves some control characters unescaped, and a terminal would act on them.
  const show = process.stdout.isTTY && !json ? harmless : (line: string): string => line;
  let separator = "\n";
  if (json) await pour('{"events": [');
  for await (const event of run.events({ follow })) {
    await pour(json ? separator + JSON.stringify(event) : `${show(JSON.stringify(event))}\n`);
    separator = ",\n";
  }
  if (json) await pour("\n]}\n");
  return EXIT.success;
}
