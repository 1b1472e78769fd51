import { ask } from "../broker/client.js";
import { codeOf, refusal } from "../core/errors.js";
import { commandFor } from "../core/quote.js";
import type { OperatorMethod, Params, Reply } from "../core/requests/schema.js";
import type { Environment } from "../core/team.js";
import { lockHolder } from "../journal/lock.js";
import type { RunStore } from "../journal/store.js";
import { isAlive, signalQuietly, systemTable } from "../os/identity.js";
import { after, DeadlineError, withDeadline } from "../os/timer.js";
import { brokerSocket, checkSocketFolder } from "../wire/socket-folder.js";

const WAKE_AFTER_MS = 2000;
const ANSWER_DEADLINE_MS = 60_000;

/**
 * Sends SIGCONT to the run's runner and keeper, in case they are stopped. A runner inside a library user's own process
 * is left alone.
 */
export function wakeOwnProcesses({ runDir }: RunStore): void {
  const table = systemTable();
  for (const name of ["runner", "keeper"] as const) {
    const holder = lockHolder(runDir, name);
    if (holder && isAlive(holder, table) && table.argv(holder.pid)[1]?.endsWith(`/${name}.cjs`))
      signalQuietly(holder.pid, "SIGCONT");
  }
}

function stalled(store: RunStore): Error {
  const pid = lockHolder(store.runDir, "runner")?.pid;
  return refusal(
    "no_runner",
    `The runner of ${store.runId} (process ${pid}) does not answer. It may yet act on this request.`,
    `If it is stopped: kill -CONT ${pid}. Otherwise end it, then: ${commandFor(store, "resume")}`,
  );
}

function tooOld(store: RunStore): Error {
  const pid = lockHolder(store.runDir, "runner")?.pid;
  return refusal(
    "runner_too_old",
    `The runner of ${store.runId} is of an earlier version of paneward, which cannot do that.`,
    `Replace it, which leaves its workers running: kill -KILL ${pid}; ${commandFor(store, "resume")}`,
  );
}

/**
 * Sends an operator's request to a run. If the caller is a worker, its token is sent too, so that the worker's own run
 * can refuse the request.
 */
export async function askAsOperator<M extends OperatorMethod>(
  store: RunStore,
  env: Environment,
  method: M,
  params: Params<M>,
  deadlineMs = ANSWER_DEADLINE_MS,
): Promise<Reply<M>> {
  const { socketFolder, runDir } = store;
  checkSocketFolder(socketFolder);
  const address = { socket: brokerSocket(socketFolder), runDir, token: env.PANEWARD_TOKEN ?? null };
  const cancelWake = after(WAKE_AFTER_MS, () => wakeOwnProcesses(store));
  try {
    return await withDeadline("The runner", deadlineMs, (signal) => ask(address, method, params, { signal }));
  } catch (error) {
    if (codeOf(error) === "bad_request" && String(error).includes("method is unknown")) throw tooOld(store);
    throw error instanceof DeadlineError ? stalled(store) : error;
  } finally {
    cancelWake();
  }
}
