import { setTimeout as pause } from "node:timers/promises";
import { codeOf, messageOf, PanewardError } from "../core/errors.js";
import { attemptEvent } from "../core/events/draft.js";
import type { Draft } from "../core/events/index.js";
import { answerRequest } from "../core/requests/index.js";
import { familyOf, requireTask } from "../core/select.js";
import type { Attempt } from "../core/state.js";
import type { Environment } from "../core/team.js";
import { isDiskFull } from "../journal/append.js";
import { lockHolder, requireWithinReach } from "../journal/lock.js";
import type { RunStore } from "../journal/store.js";
import { KeeperClient } from "../keeper/client.js";
import { stopParams } from "../keeper/stop-params.js";
import { withDeadline } from "../os/timer.js";
import { GRACE_MS } from "../os/tree.js";
import { dial } from "../wire/messages.js";
import { keeperSocket } from "../wire/socket-folder.js";
import { drive } from "./drive.js";
import { openAttempts, treesOf } from "./live-workers.js";
import { askAsOperator, wakeOwnProcesses } from "./operator.js";

const RUNNER_DEADLINE_MS = 10_000;
const KEEPER_DEADLINE_MS = 3000;
const POLL_MS = 50;

/** Returns false if the disk is full. */
function tryToAppend(store: RunStore, events: Draft[]): boolean {
  try {
    store.append(events);
    return true;
  } catch (error) {
    if (isDiskFull(error)) return false;
    throw error;
  }
}

async function endTrees(store: RunStore, attempt: Attempt, isKeeperTold: boolean): Promise<void> {
  const graceMs = store.state.tasks.get(attempt.taskId)?.plan.graceMs ?? GRACE_MS;
  const trees = treesOf(store, attempt);
  // A second SIGTERM would cut a worker's clean-up short. So if the keeper has been told to stop the worker, the keeper
  // gets the whole grace period first.
  const endMs = performance.now() + (isKeeperTold ? graceMs + GRACE_MS : 0);
  while (performance.now() < endMs && trees.some((tree) => tree.members().length > 0)) await pause(POLL_MS);
  await Promise.all(trees.map((tree) => tree.end(graceMs)));
}

/** Ends the workers without a runner's help. Like a runner, it records the cancel before it ends the processes. */
async function stopWorkers(store: RunStore, env: Environment, taskId: string | null): Promise<void> {
  store.sync();
  const { state } = store;
  const caller = { requestId: "", token: env.PANEWARD_TOKEN ?? null, user: "" };
  const unused = (): never => {
    throw new Error("A cancel adds no task, and opens no surface.");
  };
  const context = { nowMs: Date.now(), planTask: unused, providerFor: unused };
  const asked = answerRequest(
    state,
    { ...caller, method: "cancel", params: { task: taskId } },
    context,
  ).events;
  const family =
    taskId === null ? null : familyOf(state, requireTask(state, taskId)).map(({ plan }) => plan.id);
  const attempts = openAttempts(store).filter(
    (attempt) => !attempt.job && (family?.includes(attempt.taskId) ?? true),
  );
  const fenced = attempts.flatMap((key) => [
    attemptEvent(key, "worker.cancelled", {}),
    attemptEvent(key, "token.revoked", {}),
  ]);
  const events = [...asked, ...fenced];
  const isRecorded = tryToAppend(store, events);

  const socket = await dial(keeperSocket(store.socketFolder)).catch(() => null);
  const keeper = socket && new KeeperClient(socket);
  const tellKeeper = async (): Promise<boolean> => {
    if (!isRecorded) await keeper?.callIfKnown("record", { events });
    for (const attempt of attempts) {
      await keeper?.call("stop", stopParams(store, attempt, { keepChildren: false, urgent: true }));
    }
    return keeper !== null;
  };
  const isTold = await withDeadline("The keeper", KEEPER_DEADLINE_MS, tellKeeper).catch(() => false);
  keeper?.close();

  await Promise.all(attempts.map((attempt) => endTrees(store, attempt, isTold)));
}

async function cancelByRunner(store: RunStore, env: Environment, taskId: string | null): Promise<void> {
  await askAsOperator(store, env, "cancel", { task: taskId }, RUNNER_DEADLINE_MS);
  wakeOwnProcesses(store);
  if (lockHolder(store.runDir, "runner")) return;
  try {
    await (await drive(store, env, { detached: true, windingDown: true })).done;
  } catch (error) {
    // Another runner has started meanwhile, and will read the cancel request from the journal.
    if (codeOf(error) !== "run_locked") throw error;
  }
}

/**
 * Cancels one task with its children, or the whole run. Returns null if a runner handles the cancel. Otherwise this
 * function ends the workers itself, and returns a message that says what is left to do.
 */
export async function cancelWork(
  store: RunStore,
  env: Environment,
  taskId: string | null,
): Promise<string | null> {
  requireWithinReach(store);
  try {
    await cancelByRunner(store, env, taskId);
    return null;
  } catch (error) {
    if (!(error instanceof PanewardError) || !(isDiskFull(error) || error.code === "no_runner")) throw error;
    await stopWorkers(store, env, taskId);
    const cure = isDiskFull(error) ? "Free some space, and give this command again." : error.remedy;
    return `The workers are ended, but the run's records and external jobs are not settled. ${messageOf(error)} ${cure}`;
  }
}
