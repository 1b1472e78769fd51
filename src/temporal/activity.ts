import { Context } from "@temporalio/activity";
import { ActivityCancelledError, type Client } from "@temporalio/client";
import { sha256 } from "../core/digest.js";
import { reasonOf } from "../jobs/replies.js";
import { withDeadline } from "../os/timer.js";
import type { SurfaceChoice } from "../surface/registry.js";
import { holdLease } from "./lease.js";
import { LocalRun } from "./local-run.js";
import type { Workplace } from "./local-team.js";
import { type Ending, type Home, orderSchema, type Progress } from "./messages.js";

export interface Machine extends Workplace {
  name: string;
  /** The queue that only this machine takes from, for follow-ups. */
  queue: string;
  surface: SurfaceChoice;
  client: Client;
  /** Aborts when the machine's tasks are to be stopped. */
  halt: AbortSignal;
  /** Has the machine take no more tasks, because it could only fail them. */
  retire(error: unknown): void;
  tell(line: string): void;
}

/**
 * The run's id follows from the workflow's id. So if Temporal ever delivers a task twice, making the run's folder fails
 * the second time.
 */
function runIdFor(taskId: string, workflowId: string): string {
  const readable = taskId.replace(/[^A-Za-z0-9]+/g, "-").replace(/^-|-$/g, "");
  return `${readable.slice(0, 30) || "task"}-${sha256(workflowId).slice(0, 12)}`;
}

/**
 * Sends a heartbeat that the server acknowledges, which the context's own heartbeats are not. Returns null once the
 * server has it. Otherwise returns the ending of a task that was not run.
 */
async function claim(machine: Machine, progress: Progress, withinMs: number): Promise<Ending | null> {
  const { taskToken } = Context.current().info;
  try {
    await withDeadline("Temporal", withinMs, () => machine.client.activity.heartbeat(taskToken, progress));
    return null;
  } catch (error) {
    if (error instanceof ActivityCancelledError) return { ...progress, state: "stopped" };
    const message = `${machine.name} could not claim the task, and did not run it: ${reasonOf(error)}`;
    return { ...progress, state: "failed", message };
  }
}

/** The body of the one activity. */
export async function runTask(input: unknown, machine: Machine): Promise<Ending> {
  const context = Context.current();
  const workflowId = context.info.workflowExecution?.workflowId ?? context.info.activityId;
  const order = orderSchema.safeParse(input).data;
  const taskId = order?.taskId ?? "task";
  const { name, queue, cwd, env, stateDir } = machine;
  const home: Home = { machine: name, queue, runId: runIdFor(taskId, workflowId), taskId };
  if (!order) {
    const message = `${name} cannot read the task. Use one version of paneward on all machines.`;
    return { home, state: "failed", message, log: { offset: 0, text: "" } };
  }

  const local = new LocalRun(home, { cwd, env, stateDir });
  const [stop, done] = [new AbortController(), new AbortController()];
  const onCancel = (): void => stop.abort("cancelled");
  const onHalt = (): void => stop.abort("halted");
  context.cancellationSignal.addEventListener("abort", onCancel);
  machine.halt.addEventListener("abort", onHalt, { signal: done.signal });
  if (machine.halt.aborted) onHalt();
  const lease = holdLease(
    {
      silenceMs: order.silenceMs,
      beat: () => context.heartbeat(local.progress()),
      lastHeard: async () => {
        const { raw } = await machine.client.workflow.getHandle(workflowId).describe();
        const time = raw.pendingActivities?.[0]?.lastHeartbeatTime;
        return time ? `${time.seconds}.${time.nanos}` : null;
      },
      onLost: () => stop.abort("cut off"),
    },
    done.signal,
  );

  const perform = async (): Promise<Ending> => {
    const unclaimed = await claim(machine, local.progress(), order.silenceMs);
    if (unclaimed) return unclaimed;
    machine.tell(`[${taskId}] started as run ${home.runId}`);
    return local.perform(order, machine.surface, stop.signal);
  };
  const ending = await perform().finally(() => done.abort());
  if (local.storageError) machine.retire(local.storageError);
  await lease;
  const { cancelRequested } = context.cancellationDetails ?? {};
  if (ending.state === "stopped" && stop.signal.reason === "halted") {
    ending.message = `paneward serve was stopped on ${name}.`;
  } else if (ending.state === "stopped" && stop.signal.aborted && !cancelRequested) {
    Object.assign(ending, {
      state: "blocked",
      message: `${name} was cut off from its job, and stopped the task.`,
    });
  }
  machine.tell(`[${taskId}] ${ending.state}${ending.message ? `: ${ending.message}` : ""}`);
  return ending;
}
