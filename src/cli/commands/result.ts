import { refusal } from "../../core/errors.js";
import { harmless } from "../../core/plain-text.js";
import { commandFor } from "../../core/quote.js";
import { EXIT, type Invocation, pour, report } from "../invocation.js";
import { addressOf } from "../run-address.js";
import { runWithTask } from "../run-with-task.js";

export default async function result(invocation: Invocation): Promise<number> {
  const { run, taskId } = await runWithTask(invocation, invocation.args[0] ?? "");
  const found = run.result(taskId);
  const { status, result: text } = found;
  if (text === null) {
    const isToCome = status === "queued" || status === "running" || status === "waiting";
    const message = `Task ${taskId} of run ${run.id} has no result${isToCome ? " yet" : ""} (${status}).`;
    const hasRun = status !== "queued" && status !== "skipped";
    const remedy = hasRun ? commandFor(addressOf(run), "logs", taskId) : commandFor(addressOf(run), "status");
    throw refusal("no_result", message, remedy);
  }
  if (invocation.options.json) return report(invocation, found);
  const lines = text === "" || text.endsWith("\n") ? text : `${text}\n`;
  await pour(process.stdout.isTTY ? harmless(lines.replaceAll("\r\n", "\n")) : lines);
  return EXIT.success;
}
