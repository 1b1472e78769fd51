import type { EventData } from "../events/index.js";
import type { TaskScope } from "./folder.js";

export interface Landing extends EventData<"task.landed"> {
  /** The attempt whose work it was. */
  attempt: number;
  atMs: number;
}

/** Whoever finishes a landing that was cut short records it, perhaps for the second time. */
export function addLanding({ task, atMs }: TaskScope, attempt: number, data: EventData<"task.landed">): void {
  const isKnown = (known: Landing): boolean =>
    known.attempt === attempt && known.into === data.into && known.commit === data.commit;
  if (!task.landings.some(isKnown)) task.landings.push({ ...data, attempt, atMs });
}
