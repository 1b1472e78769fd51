import { type Client, defaultPayloadConverter, type WorkflowHandle } from "@temporalio/client";
import type { JobResult } from "../jobs/provider.js";
import { endingSchema, type Home, type Progress, progressSchema } from "./messages.js";

type HistoryEvent = NonNullable<Awaited<ReturnType<WorkflowHandle["fetchHistory"]>>["events"]>[number];
type Payloads = NonNullable<HistoryEvent["activityTaskCompletedEventAttributes"]>["result"];

/** A workflow's history with no more than this many events cannot hold the task's ending yet. */
const EVENTS_BEFORE_AN_ENDING = 5;

/** From the server's `TimeoutType`. */
const SCHEDULE_TO_START = 2;

export interface Sighting extends Omit<JobResult, "jobId"> {
  home?: Home | undefined;
  /** A machine has the task, or had it and never told of its end. */
  mayBeRunning: boolean;
}

function decoded(payloads: Payloads): unknown {
  const [first] = payloads?.payloads ?? [];
  return first ? defaultPayloadConverter.fromPayload(first) : undefined;
}

function progressIn(payloads: Payloads): Partial<Progress> {
  return progressSchema.safeParse(decoded(payloads)).data ?? {};
}

/** Whether a machine has claimed the task. A machine sends its first heartbeat before it starts anything. */
function isClaim(heartbeat: Payloads): boolean {
  return Boolean(heartbeat?.payloads?.length);
}

function endingIn(event: HistoryEvent): Sighting | null {
  const completed = event.activityTaskCompletedEventAttributes;
  if (completed) return { ...endingSchema.parse(decoded(completed.result)), mayBeRunning: false };
  if (event.activityTaskCanceledEventAttributes) return { state: "stopped", mayBeRunning: false };
  const failure = event.activityTaskFailedEventAttributes?.failure;
  if (failure) {
    const message = `paneward serve failed, and what came of the task is not known: ${failure.message}`;
    return { state: "blocked", message, mayBeRunning: true };
  }
  const timeout = event.activityTaskTimedOutEventAttributes?.failure?.timeoutFailureInfo;
  if (!timeout) return null;
  if (timeout.timeoutType === SCHEDULE_TO_START) {
    const message = "The machine that holds the session is not serving, so the follow-up was not run";
    return { state: "failed", message, mayBeRunning: false };
  }
  if (!isClaim(timeout.lastHeartbeatDetails)) return null;
  const progress = progressIn(timeout.lastHeartbeatDetails);
  const where = progress.home ? `${progress.home.machine} (run ${progress.home.runId})` : "Its machine";
  const message = `${where} has gone silent, and may have done some or all of the task. Look there before you retry`;
  return { ...progress, state: "blocked", message, mayBeRunning: true };
}

/**
 * What has become of a task. The ending is read from the history and not from the workflow's result: only a
 * serving machine can close the workflow, and the last of them may be the one that died.
 */
export async function sight(client: Client, workflowId: string): Promise<Sighting> {
  const handle = client.workflow.getHandle(workflowId);
  const { status, historyLength, raw } = await handle.describe();
  const [pending] = raw.pendingActivities ?? [];
  const isOpen = status.name === "RUNNING";
  const taken = isClaim(pending?.heartbeatDetails);
  const progress = progressIn(pending?.heartbeatDetails);
  if (isOpen && taken) return { ...progress, state: "running", mayBeRunning: true };
  if (isOpen && (pending || historyLength <= EVENTS_BEFORE_AN_ENDING)) {
    return { state: "queued", mayBeRunning: false };
  }
  for (const event of (await handle.fetchHistory()).events ?? []) {
    const ending = endingIn(event);
    if (ending) return ending;
  }
  if (isOpen) return { state: "queued", mayBeRunning: false };
  if (status.name === "FAILED") {
    const message = "No machine confirmed that it had received the task, so it was not run";
    return { state: "failed", message, mayBeRunning: false };
  }
  const message = `Its workflow is ${status.name.toLowerCase().replaceAll("_", " ")}`;
  return { ...progress, state: "stopped", message, mayBeRunning: taken };
}
