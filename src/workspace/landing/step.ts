import { requireNotStale } from "../../core/requests/landable.js";
import { requireTask } from "../../core/select.js";
import type { Environment } from "../../core/team.js";
import { RunStore } from "../../journal/store.js";
import { land } from "./land.js";
import type { LandOrder } from "./order.js";

/** A landing as the last step of a task, in a process of the keeper's. */
export async function landAsStep(order: LandOrder, env: Environment): Promise<void> {
  const store = new RunStore(order.runDir);
  function requireLandable(): void {
    store.sync();
    requireNotStale(store.state, requireTask(store.state, order.taskId));
  }
  await land(order, { store, env, outputFd: 2, requireLandable });
}
