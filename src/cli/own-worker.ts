import { workerAddress } from "../broker/client.js";
import { WorkerClient } from "../broker/worker-client.js";
import { harmless } from "../core/plain-text.js";
import { commandFor } from "../core/quote.js";
import { type Invocation, warn } from "./invocation.js";

/** Tells the worker why it is waiting. The text goes to stderr, which leaves stdout to the worker's script. */
export function tell(text: string): void {
  warn(`paneward: ${harmless(text)}`);
}

/** An operator's command for the caller's own run, ready to paste. */
export function operatorCommand({ env }: Invocation, ...words: string[]): string {
  return commandFor({ runId: env.PANEWARD_RUN_ID ?? "RUN", runDir: workerAddress(env).runDir }, ...words);
}

export function tellOfNoRunner(invocation: Invocation): void {
  tell(`The run has no runner. Waiting for: ${operatorCommand(invocation, "resume")}`);
}

/** The worker that this command is a part of. */
export function ownWorker(invocation: Invocation): WorkerClient {
  return new WorkerClient(workerAddress(invocation.env), { onWait: () => tellOfNoRunner(invocation) });
}
