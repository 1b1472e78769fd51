import { writeSync } from "node:fs";
import { native } from "../os/native.js";
import { restOptimiser } from "../os/optimiser.js";
import { readOrders } from "../os/spares.js";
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

async function obey(): Promise<void> {
  // Load the native library early, while the command that started this runner is still reading the team.
  native();
  const orders = parseObject(readOrders()) as { runDir: string; options: RunnerOptions } | null;
  if (!orders) return;
  // Job providers run in this process, and read their settings from its environment.
  Object.assign(process.env, orders.options.env);
  const { done, missingVariables } = await startRunner(orders.runDir, {
    ...orders.options,
    ownsProcess: true,
  });
  tell({ missingVariables });
  restOptimiser();
  await done;
}

obey().then(
  () => process.exit(0),
  (error) => {
    tell({ error: problemOf(error) });
    process.exit(1);
  },
);
