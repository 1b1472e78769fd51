import { spawn } from "node:child_process";
import { closeSync, existsSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { codeOf, refusal } from "../core/errors.js";
import { commandFor } from "../core/quote.js";
import type { ProcessIdentity } from "../core/state.js";
import type { Environment } from "../core/team.js";
import { lockHolder } from "../journal/lock.js";
import { identify, isAlive, systemTable } from "../os/identity.js";
import { ownProgram } from "../os/own-programs.js";
import type { Spares } from "../os/spares.js";
import { bareEnv } from "../os/variables.js";
import { dial, errorFrom, onMessages, send } from "../wire/messages.js";
import { keeperSocket } from "../wire/socket-folder.js";
import { type KeeperAddress, openKeeperLog } from "./address.js";
import type { KeeperOp, KeeperParams, KeeperReply } from "./protocol.js";

const START_DEADLINE_MS = 20_000;
const MAX_STARTS = 5;
const POLL_MS = 2;

/** The keeper died before it answered. Only the journal shows whether it acted on the call. */
export class KeeperGone extends Error {}

export class KeeperClient {
  readonly closed: Promise<void>;
  onViewClosed: (viewId: string) => void = () => {};
  onDiskFull: (error: Error) => void = () => {};
  readonly #socket: Socket;
  readonly #calls = new Map<unknown, { resolve: (reply: unknown) => void; reject: (error: Error) => void }>();
  #lastId = 0;

  constructor(socket: Socket) {
    this.#socket = socket;
    onMessages(socket, ({ id, reply, error, viewClosed, diskFull }) => {
      if (diskFull) this.onDiskFull(errorFrom(diskFull));
      if (typeof viewClosed === "string") this.onViewClosed(viewClosed);
      if (error) this.#calls.get(id)?.reject(errorFrom(error));
      else this.#calls.get(id)?.resolve(reply);
      this.#calls.delete(id);
    });
    this.closed = new Promise((resolve) => {
      socket.once("close", () => {
        for (const call of this.#calls.values()) call.reject(new KeeperGone());
        resolve();
      });
    });
  }

  /** With `unhurried`, the keeper may delay its reply. An error is never delayed. */
  call<Op extends KeeperOp>(
    op: Op,
    params: KeeperParams<Op>,
    options: { unhurried?: boolean } = {},
  ): Promise<KeeperReply<Op>> {
    if (this.#socket.destroyed) return Promise.reject(new KeeperGone());
    const id = ++this.#lastId;
    send(this.#socket, { id, op, params, ...options });
    return new Promise((resolve, reject) =>
      this.#calls.set(id, { resolve: resolve as (reply: unknown) => void, reject }),
    );
  }

  /** Gives null if the keeper is of a release that has no such call. */
  callIfKnown<Op extends KeeperOp>(op: Op, params: KeeperParams<Op>): Promise<KeeperReply<Op> | null> {
    return this.call(op, params).catch((error) => {
      if (codeOf(error) === "bad_request") return null;
      throw error;
    });
  }

  close(): void {
    this.#socket.destroy();
  }
}

/** Starts a keeper, which exits at once if the run has one. */
export function spawnKeeper(
  { runDir, runId, socketFolder }: KeeperAddress,
  env: Environment,
  spares?: Spares,
): ProcessIdentity {
  const spare = spares?.take("keeper");
  if (spare) {
    spare.stdin.end(JSON.stringify({ runDir, runId, socketFolder }));
    spare.unref();
    return identify(spare.pid ?? 0);
  }
  const [node, script] = ownProgram("keeper.cjs", env);
  const log = openKeeperLog(runDir);
  const child = spawn(node, [script, runDir, runId, socketFolder], {
    cwd: "/",
    env: bareEnv(env),
    detached: true,
    stdio: ["ignore", "ignore", log],
  });
  closeSync(log);
  // A keeper that could not be started gets an identity that matches no process, which is how the failure shows.
  child.on("error", () => {}).unref();
  return identify(child.pid ?? 0);
}

/**
 * Connects to the run's keeper, and starts a keeper if none is alive. `starting` is a keeper that was just started, and
 * may not hold its lock yet.
 */
export async function connectKeeper(
  run: KeeperAddress,
  env: Environment,
  starting: ProcessIdentity | null,
): Promise<KeeperClient> {
  const deadline = performance.now() + START_DEADLINE_MS;
  const path = keeperSocket(run.socketFolder);
  const table = systemTable();
  for (let starts = 0, latest = starting; performance.now() < deadline; await pause(POLL_MS)) {
    const socket = existsSync(path) ? await dial(path).catch(() => null) : null;
    if (socket) return new KeeperClient(socket);
    // If a keeper is alive but does not listen, it is just starting or just leaving.
    if (isAlive(latest, table) || lockHolder(run.runDir, "keeper")) continue;
    if (++starts > MAX_STARTS) break;
    latest = spawnKeeper(run, env);
  }
  const holder = lockHolder(run.runDir, "keeper");
  const resume = commandFor(run, "resume");
  throw holder
    ? refusal(
        "keeper_unreachable",
        `The keeper (process ${holder.pid}) does not answer on its socket.`,
        `kill ${holder.pid}; ${resume}`,
      )
    : refusal(
        "keeper_failed",
        "The keeper process does not start.",
        `See ${join(run.runDir, "keeper.log")}; then ${resume}`,
      );
}
