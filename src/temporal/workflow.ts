import { ActivityCancellationType, proxyActivities, TimeoutFailure } from "@temporalio/workflow";
import type { Activities, Ending, Order } from "./messages.js";

// Temporal bundles this file and runs it in a sandbox, so it imports nothing else but types.

const MOST_DELIVERIES = 3;

/** A machine starts nothing until the server has a heartbeat from it, so with none the task has not run. */
function wasNeverClaimed(error: unknown): boolean {
  const { cause } = error as Error;
  return cause instanceof TimeoutFailure && cause.timeoutType === "HEARTBEAT" && !cause.lastHeartbeatDetails;
}

/** The server must never run a task again by itself. Only a delivery that no machine claimed is repeated. */
export async function panewardTask(order: Order): Promise<Ending["state"]> {
  const { runTask } = proxyActivities<Activities>({
    retry: { maximumAttempts: 1 },
    heartbeatTimeout: order.silenceMs,
    // The server insists on a limit. This one is never reached, so only the task's own timeout applies.
    startToCloseTimeout: "3650 days",
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    // Otherwise the machine that happens to run this workflow would be handed the task, ahead of idle ones.
    allowEagerDispatch: false,
    ...(order.parent && { taskQueue: order.parent.queue, scheduleToStartTimeout: order.silenceMs }),
  });
  for (let deliveries = 1; ; deliveries++) {
    try {
      return (await runTask(order)).state;
    } catch (error) {
      if (deliveries === MOST_DELIVERIES || !wasNeverClaimed(error)) throw error;
    }
  }
}
