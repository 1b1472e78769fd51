import { commandFor } from "../../core/quote.js";
import { interleaved, pageOf } from "../../core/report/inbox.js";
import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";
import { meantTask } from "../meant-task.js";
import { approvalLines, questionLines } from "../render/asks.js";
import { painterFor } from "../render/style.js";
import { addressOf } from "../run-address.js";

type Listing = Invocation<{ task?: string; status?: string; limit?: number; cursor?: string }>;

export default async function approvals(invocation: Listing): Promise<number> {
  const { task, status, limit, cursor } = invocation.options;
  const run = chosenRun(invocation, "read");
  const taskId = task && (await meantTask(invocation, run, task));
  const page = pageOf(run.inbox({ taskId, status }), cursor, limit);
  const paint = painterFor(process.stdout, invocation.env);
  const lines = interleaved(page).flatMap((item) =>
    "key" in item ? approvalLines(addressOf(run), item, paint) : questionLines(addressOf(run), item, paint),
  );
  if (page.next !== null) {
    const flags = Object.entries({ task, status, limit, cursor: page.next }).flatMap(([name, value]) =>
      value === undefined ? [] : [`--${name}`, String(value)],
    );
    lines.push(`There is more: ${commandFor(addressOf(run), "approvals", ...flags)}`);
  }
  return report(invocation, page, lines.join("\n") || `No ${status ?? "held"} calls or questions.`);
}
