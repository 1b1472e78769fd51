import { addAbortListener } from "node:events";
import { createInterface, type Interface } from "node:readline";

/** Reads a person's lines, until they press Ctrl-C or Ctrl-D, or `over` aborts. */
export function readLines(prompt: string, over: AbortSignal): Interface {
  const lines = createInterface({ input: process.stdin, output: process.stdout, prompt });
  addAbortListener(over, () => lines.close());
  lines.prompt();
  return lines;
}
