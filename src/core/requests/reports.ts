import { attemptEvent } from "../events/draft.js";
import { checkSize, LIMITS } from "../limits.js";
import { ok, type WorkerHandlers } from "./handler.js";

export const reportHandlers: WorkerHandlers<"note" | "done"> = {
  note: ({ attempt }, { text }) => {
    checkSize("A note", text, LIMITS.messageBytes);
    return ok(attemptEvent(attempt, "worker.noted", { text }));
  },
  done: ({ attempt }, { result }) => {
    checkSize("A result", result ?? "", LIMITS.resultBytes);
    return ok(attemptEvent(attempt, "worker.completed", { exitCode: 0, result: result ?? null }));
  },
};
