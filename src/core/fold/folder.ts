import type { EventData, EventType } from "../events/index.js";
import type { Attempt, Payload, RunState, Task } from "../state.js";

export interface RunScope {
  state: RunState;
  atMs: number;
}

export interface TaskScope extends RunScope {
  task: Task;
}

export interface AttemptScope extends TaskScope {
  attempt: Attempt;
}

/** For each of the event types, a function that changes the state. Each function must be safe to apply twice. */
export type Folders<Types extends EventType, Scope> = {
  [T in Types]: (scope: Scope, data: EventData<T>) => void;
};

export function payload(text: string, file: string | null | undefined): Payload {
  return { text, file: file ?? null };
}
