import { ActivityCancellationType, proxyActivities } from "@temporalio/workflow";
import type { Activities, Ending, Order } from "./messages.js";

// Temporal bundles this file and runs it in a sandbox, so it imports nothing else but types.

/** One activity, tried once: the server must never run a task again by itself. */
export async function panewardTask(order: Order): Promise<Ending["state"]> {
  const { runTask } = proxyActivities<Activities>({
    retry: { maximumAttempts: 1 },
    heartbeatTimeout: order.silenceMs,
    // The server insists on a limit, and a task has none but its own.
    startToCloseTimeout: "3650 days",
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    // Otherwise the machine that happens to run this workflow would be handed the task, ahead of idle ones.
    allowEagerDispatch: false,
    ...(order.parent && { taskQueue: order.parent.queue, scheduleToStartTimeout: order.silenceMs }),
  });
  return (await runTask(order)).state;
}
