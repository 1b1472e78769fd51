import type * as z from "zod/mini";
import { agentEvents } from "./agent.js";
import { inboxEvents } from "./inbox.js";
import { jobEvents } from "./jobs.js";
import { landingEvents } from "./landing.js";
import { runEvents } from "./run.js";
import { stepEvents } from "./steps.js";
import { taskEvents } from "./task.js";
import { workerEvents } from "./worker.js";

const attemptEvents = {
  ...taskEvents,
  ...workerEvents,
  ...stepEvents,
  ...landingEvents,
  ...agentEvents,
  ...inboxEvents,
  ...jobEvents,
};
const allEvents = { ...runEvents, ...attemptEvents };

export type EventType = keyof typeof allEvents;
export type RunEventType = keyof typeof runEvents;
export type AttemptEventType = keyof typeof attemptEvents;
export type EventData<T extends EventType> = z.infer<ReturnType<(typeof allEvents)[T]>>;

export interface AttemptKey {
  taskId: string;
  attempt: number;
}

/** One start of one of an attempt's steps. */
export interface StepKey extends AttemptKey {
  step: string;
  start: number;
}

/** An event before the journal has stamped it. */
export type Draft<Types extends EventType = EventType> = {
  [T in Types]: { type: T; data: EventData<T> } & (T extends RunEventType ? unknown : AttemptKey);
}[Types];

/** One line of `events.jsonl`. */
export type RunEvent<Types extends EventType = EventType> = Draft<Types> & {
  v: number;
  ts: string;
  runId: string;
};

export function eventTypes(): EventType[] {
  return Object.keys(allEvents) as EventType[];
}

/**
 * Gives a function that checks a journal record.
 * The function returns null unless the record is a known event of this run.
 */
export function createEventParser(runId: string): (record: Record<string, unknown>) => RunEvent | null {
  const schemas = new Map<string, z.ZodMiniType>();
  return (record) => {
    const { type, ts } = record;
    if (record.runId !== runId || typeof type !== "string" || !Object.hasOwn(allEvents, type)) return null;
    if (typeof ts !== "string" || Number.isNaN(Date.parse(ts))) return null;
    if (!(type in runEvents) && !(typeof record.taskId === "string" && Number.isInteger(record.attempt))) {
      return null;
    }
    const schema = schemas.get(type) ?? allEvents[type as EventType]();
    schemas.set(type, schema);
    const parsed = schema.safeParse(record.data ?? {});
    return parsed.success ? ({ ...record, data: parsed.data } as RunEvent) : null;
  };
}
