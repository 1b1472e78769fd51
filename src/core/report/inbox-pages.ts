import { usageError } from "../errors.js";
import { type Inbox, pageOf } from "./inbox.js";

const START = "a0-q0";

export interface RunInbox extends Inbox {
  runId: string;
}

/** Splits a cursor into a position for each run, as in `RUN:a1-q0,RUN:a0-q2`. A bare `a1-q0` is for the last run. */
function placesIn(
  cursor: string | undefined,
  lastRunId: string | undefined,
): Map<string | undefined, string> {
  if (cursor === undefined) return new Map();
  if (!cursor.includes(":")) return new Map([[lastRunId, cursor]]);
  if (!/^([\w.-]+:a\d+-q\d+(,|$))+$/.test(cursor))
    throw usageError(
      "bad_usage",
      `"${cursor}" is no cursor.`,
      "Give the cursor that the page before ended with.",
    );
  return new Map(cursor.split(",").map((part) => part.split(":") as [string, string]));
}

/** One page through the inboxes of several runs, a run at a time. */
export function pageAcross(
  inboxes: RunInbox[],
  cursor?: string,
  limit = Infinity,
): { pages: RunInbox[]; next: string | null } {
  const from = placesIn(cursor, inboxes.at(-1)?.runId);
  let room = limit;
  const pages = inboxes.map((inbox) => {
    const page = pageOf(inbox, from.get(inbox.runId) ?? START, room);
    room -= page.approvals.length + page.questions.length;
    return { ...page, runId: inbox.runId };
  });
  const next = pages.map(({ runId, end }) => (pages.length > 1 ? `${runId}:${end}` : end)).join(",");
  return { pages, next: pages.some((page) => page.next !== null) ? next : null };
}
