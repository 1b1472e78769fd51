import { writeSync } from "node:fs";
import { parseObject } from "../wire/lines.js";
import { problemOf } from "../wire/messages.js";
import type { RunnerOptions } from "./runner.js";
import { startRunner } from "./start.js";

// The runner as a process of its own. Its orders come on stdin, because they hold the caller's environment,
// and it answers on stdout, where whoever started it may have stopped listening.

function tell(message: object): void {
  try {
    writeSync(1, `${JSON.stringify(message)}\n`);
  } catch {
    // The terminal that started the run has gone, and the run goes on.
  }
}

process.on("SIGHUP", () => {});

const chunks: Buffer[] = [];
for await (const chunk of process.stdin) chunks.push(chunk);
const orders = parseObject(Buffer.concat(chunks).toString()) as {
  runDir: string;
  options: RunnerOptions;
} | null;

try {
  if (orders) {
    // Job providers run in this process, and read their settings from its environment.
    Object.assign(process.env, orders.options.env);
    const { done, missingVariables } = await startRunner(orders.runDir, orders.options);
    tell({ missingVariables });
    await done;
  }
} catch (error) {
  tell({ error: problemOf(error) });
  process.exit(1);
}
process.exit(0);
