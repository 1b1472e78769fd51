import type { Run } from "../../api/run.js";
import { codeOf } from "../../core/errors.js";
import { commandFor, quoteCommand } from "../../core/quote.js";
import { interleaved } from "../../core/report/inbox.js";
import { pageAcross, type RunInbox } from "../../core/report/inbox-pages.js";
import { chosenRun, otherLiveRuns } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";
import { meantTask } from "../meant-task.js";
import { approvalLines, questionLines } from "../render/asks.js";
import { painterFor } from "../render/style.js";
import { addressOf } from "../run-address.js";

type Listing = Invocation<{ task?: string; status?: string; limit?: number; cursor?: string }>;

/** With `--task`, runs that lack the task are left out. If every run lacks the task, that is an error. */
async function inboxesOf(invocation: Listing, runs: Run[]): Promise<RunInbox[]> {
  const { task, status } = invocation.options;
  const inboxes: RunInbox[] = [];
  for (const run of runs) {
    const taskId = task && (await meantTask(invocation, run, task));
    try {
      inboxes.push({ runId: run.id, ...run.inbox({ taskId, status }) });
    } catch (error) {
      if (codeOf(error) !== "unknown_task" || (run === runs.at(-1) && inboxes.length === 0)) throw error;
    }
  }
  return inboxes;
}

function commandForMore({ options }: Listing, only: Run | undefined, cursor: string): string {
  const { task, status, limit, stateDir } = options;
  const flags = Object.entries({ task, status, limit, cursor, "state-dir": only ? undefined : stateDir });
  const words = flags.flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, String(value)]));
  return only
    ? commandFor(addressOf(only), "approvals", ...words)
    : quoteCommand(["paneward", "approvals", ...words]);
}

export default async function approvals(invocation: Listing): Promise<number> {
  const { status, limit, cursor } = invocation.options;
  const chosen = chosenRun(invocation, "read");
  const runs = [chosen, ...otherLiveRuns(invocation, chosen)].reverse();
  const { pages, next } = pageAcross(await inboxesOf(invocation, runs), cursor, limit);
  const paint = painterFor(process.stdout, invocation.env);
  const lines = runs.flatMap((run) => {
    const items = pages.filter(({ runId }) => runId === run.id).flatMap(interleaved);
    const address = addressOf(run);
    return [
      ...(runs.length > 1 && items.length > 0 ? [paint("bold", `Run ${run.id}`)] : []),
      ...items.flatMap((item) =>
        "key" in item ? approvalLines(address, item, paint) : questionLines(address, item, paint),
      ),
    ];
  });
  if (next !== null) {
    const only = pages.length === 1 ? runs.find(({ id }) => id === pages[0]?.runId) : undefined;
    lines.push(`There is more: ${commandForMore(invocation, only, next)}`);
  }
  const document = {
    approvals: pages.flatMap(({ runId, approvals }) => approvals.map((call) => ({ ...call, runId }))),
    questions: pages.flatMap(({ runId, questions }) => questions.map((asked) => ({ ...asked, runId }))),
    next,
  };
  return report(invocation, document, lines.join("\n") || `No ${status ?? "held"} calls or questions.`);
}
