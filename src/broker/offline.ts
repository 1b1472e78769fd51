import type { Socket } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { tendWithoutRunner } from "../core/decide/attempts.js";
import { refusal } from "../core/errors.js";
import type { AttemptKey, Draft } from "../core/events/index.js";
import { formatDuration } from "../core/format.js";
import { commandFor } from "../core/quote.js";
import { findCall } from "../core/requests/calls.js";
import { requireUnfinished } from "../core/requests/control.js";
import type { RequestContext } from "../core/requests/handler.js";
import { answerRequest, isWorkerMethod, requireWorker } from "../core/requests/index.js";
import { awaitedBy, createRequestParser, type Method, type Request } from "../core/requests/schema.js";
import { UNATTENDED } from "../core/unattended.js";
import { acquireLock, lockHolder } from "../journal/lock.js";
import { RunStore } from "../journal/store.js";
import type { KeeperOp, KeeperParams } from "../keeper/protocol.js";
import { stopParams } from "../keeper/stop-params.js";
import { after } from "../os/timer.js";
import { changesOf, Wakeup } from "../os/watch.js";
import { dial, send } from "../wire/messages.js";
import { keeperSocket } from "../wire/socket-folder.js";
import { answerInJournal } from "./answer.js";
import { askRunner } from "./ask-runner.js";
import type { AskOptions, BrokerAddress } from "./client.js";

// With no runner, a request is decided here by the code that a runner uses, and its events are appended to the journal.
// Of two records that race, the fold takes the first. So this is safe even if a runner is just starting.

/** These requests give out ids or store files, which only one process at a time may do. */
const NEED_A_RUNNER: readonly Method[] = ["hold", "ask", "ask-in-dialog", "add-child", "add-task"];

const RUNNER_WAIT_MS = 10 * 60_000;
const HANDOVER_WAIT_MS = 60_000;

function noRunner(store: RunStore, waitedMs: number): Error {
  const waited = waitedMs > 0 ? `, and none came back in ${formatDuration(waitedMs)}` : "";
  return refusal(
    "no_runner",
    `Run ${store.runId} has no runner that answers${waited}.`,
    commandFor(store, "resume"),
  );
}

function contextOf(store: RunStore): RequestContext {
  return {
    nowMs: Date.now(),
    providerFor: () => store.state.surface.provider,
    planTask: () => {
      throw noRunner(store, 0);
    },
  };
}

function decide(store: RunStore, request: Request): unknown {
  return answerInJournal(store, request, contextOf(store));
}

/**
 * Settles a call or a question without a runner, if a rule decides it or the run is unattended. Recording it gives out
 * an id, so that is done under the operator's lock. A new runner waits for that lock before it reads the journal.
 */
async function decideByRule(store: RunStore, request: Request, signal: AbortSignal): Promise<unknown> {
  if (request.method === "add-child") return undefined;
  for (;;) {
    const { events, reply } = answerRequest(store.state, request, contextOf(store));
    if (events.length === 0) return reply && "id" in reply ? undefined : reply;
    if (!events.some(isRuling) || lockHolder(store.runDir, "runner")) return undefined;
    const lock = acquireLock(store.runDir, "operator");
    if ("holder" in lock) {
      await pause(10, null, { signal });
      store.sync();
      continue;
    }
    try {
      if (lockHolder(store.runDir, "runner")) return undefined;
      if (!store.sync()) return decide(store, request);
    } finally {
      lock.release();
    }
  }
}

function isRuling({ type, data }: Draft): boolean {
  if (type === "approval.decided") return data.rules !== undefined || data.by === UNATTENDED;
  return type === "question.answered";
}

/** Sends the keeper one message. If the keeper cannot be reached, the next runner does this work instead. */
async function tellKeeper<Op extends KeeperOp>(
  store: RunStore,
  op: Op,
  params: KeeperParams<Op>,
): Promise<void> {
  const socket = await dial(keeperSocket(store.socketFolder)).catch(() => null);
  if (!socket) return;
  send(socket, { op, params });
  await new Promise<void>((resolve) => socket.end(resolve));
  socket.destroy();
}

/** The attempt's timeout stands still until the connection is closed, or this process dies. */
async function stopClock(store: RunStore, { taskId, attempt }: AttemptKey): Promise<Socket | null> {
  const socket = await dial(keeperSocket(store.socketFolder)).catch(() => null);
  if (socket) send(socket.resume(), { op: "wait", params: { taskId, attempt } });
  return socket;
}

/** Does what a runner would do: completes a finished turn, then has the keeper end the worker or resume its timeout. */
async function tendWorker(
  store: RunStore,
  { task, attempt }: ReturnType<typeof requireWorker>,
): Promise<void> {
  // Another process may have moved the task on.
  if (task.phase !== "active" || task.attempts.at(-1) !== attempt) return;
  let decision = tendWithoutRunner(store.state, task, Date.now());
  // At most two rounds: the completion, and then the revocation.
  for (let rounds = 0; rounds < 2 && decision.events.length > 0; rounds++) {
    store.append(decision.events);
    decision = tendWithoutRunner(store.state, task, Date.now());
  }
  for (const effect of decision.effects) {
    if (effect.type === "end-process-tree")
      await tellKeeper(store, "stop", stopParams(store, attempt, effect));
    else if (effect.type === "set-clock" && !effect.paused) await tellKeeper(store, "set-clock", effect);
  }
}

async function asWorker(
  store: RunStore,
  address: BrokerAddress,
  request: Request,
  options: AskOptions,
): Promise<unknown> {
  const needsRunner = NEED_A_RUNNER.includes(request.method);
  const waitMs = RUNNER_WAIT_MS + (needsRunner ? 0 : store.state.policy.expireAfterMs);
  const patience = new AbortController();
  const stop = options.signal ? AbortSignal.any([options.signal, patience.signal]) : patience.signal;
  const wait = () => after(waitMs, () => patience.abort());
  let cancelWait = wait();
  let told = false;
  let clockStopper: Socket | null = null;
  const expiry = new Wakeup();
  const awaited = request.method === "await-call" ? findCall(store.state, request.params.id).call : null;
  // A timer may fire a moment before the clock has reached its time.
  const cancelExpiry = awaited && after(awaited.expiresAtMs - Date.now() + 50, expiry.wake);
  try {
    // A runner listens before it writes its first event, so a change of the journal is the time to try again.
    for await (const _ of changesOf(store.journal, stop, expiry)) {
      cancelWait();
      const answered = await askRunner(address.socket, request, options.signal);
      if (answered) return answered.reply;
      cancelWait = wait();
      store.sync();
      const worker = requireWorker(store.state, request.token);
      const reply = needsRunner ? await decideByRule(store, request, stop) : decide(store, request);
      if (reply !== undefined) {
        await tendWorker(store, worker);
        return reply;
      }
      if (awaitedBy(request) && !clockStopper?.writable)
        clockStopper = await stopClock(store, worker.attempt);
      if ((needsRunner || request.method === "await-child") && !told) options.onWait?.();
      told = true;
    }
  } finally {
    cancelWait();
    cancelExpiry?.();
    clockStopper?.destroy();
  }
  options.signal?.throwIfAborted();
  throw noRunner(store, waitMs);
}

function decideAsOperator(store: RunStore, request: Request): unknown {
  store.sync();
  if (request.method === "add-task") requireUnfinished(store.state);
  return decide(store, request);
}

async function asOperator(
  store: RunStore,
  address: BrokerAddress,
  request: Request,
  { signal }: AskOptions,
): Promise<unknown> {
  for (
    const deadline = performance.now() + HANDOVER_WAIT_MS;
    performance.now() < deadline;
    await pause(10, null, { signal })
  ) {
    // If a runner holds its lock but does not listen, it is just starting or just ending.
    if (lockHolder(store.runDir, "runner")) {
      const answered = await askRunner(address.socket, request, signal);
      if (answered) return answered.reply;
      continue;
    }
    const lock = acquireLock(store.runDir, "operator");
    if ("holder" in lock) continue;
    try {
      return decideAsOperator(store, request);
    } finally {
      lock.release();
    }
  }
  throw noRunner(store, HANDOVER_WAIT_MS);
}

export function askWithoutRunner(
  address: BrokerAddress,
  unchecked: Request,
  options: AskOptions,
): Promise<unknown> {
  const request = createRequestParser()({ ...unchecked });
  const store = new RunStore(address.runDir);
  return isWorkerMethod(request.method)
    ? asWorker(store, address, request, options)
    : asOperator(store, address, request, options);
}
