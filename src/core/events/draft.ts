import type { AttemptEventType, AttemptKey, Draft, EventData, RunEventType } from "./index.js";

// These helpers are kept out of index.ts, so that the keeper can write events without loading their schemas.

export function runEvent<T extends RunEventType>(type: T, data: EventData<T>): Draft {
  return { type, data } as Draft;
}

export function attemptEvent<T extends AttemptEventType>(
  key: AttemptKey,
  type: T,
  data: EventData<T>,
): Draft {
  return { type, taskId: key.taskId, attempt: key.attempt, data } as Draft;
}
