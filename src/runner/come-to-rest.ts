import type { Decision } from "../core/decide/decision.js";
import { brokenInvariant } from "../core/errors.js";
import type { Draft } from "../core/events/index.js";
import type { RunStore } from "../journal/store.js";

/** A task may rightly repeat an event as it moves through several tiers at one go, but never this often. */
const MAX_REPEATS = 64;

export interface Deciding {
  decide(): Decision;
  /** Tries to answer the waiting requests, which may append events too. Returns how many requests still wait. */
  serve(): number;
}

function subjectOf(event: Draft): string {
  const of = "taskId" in event ? ` of ${event.taskId}, attempt ${event.attempt},` : "";
  return `The event ${event.type}${"id" in event.data ? ` ${event.data.id}` : ""}${of}`;
}

/** Appends until the state calls for nothing more to be recorded, and gives that last decision. */
export function comeToRest(
  store: Pick<RunStore, "append" | "offset">,
  { decide, serve }: Deciding,
): Decision {
  const repeats = new Map<string, number>();
  for (;;) {
    const decision = decide();
    const [first] = decision.events;
    const { offset } = store;
    store.append(decision.events);
    const subject = first ? subjectOf(first) : `The answer to one of ${serve()} waiting requests`;
    if (!first && store.offset === offset) return decision;
    repeats.set(subject, (repeats.get(subject) ?? 0) + 1);
    if (Number(repeats.get(subject)) > MAX_REPEATS)
      throw brokenInvariant(`${subject} is recorded again and again, and changes nothing`);
  }
}
