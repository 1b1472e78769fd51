import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { refusal } from "../core/errors.js";
import { commandFor } from "../core/quote.js";
import type { Environment } from "../core/team.js";
import type { RunAddress } from "../journal/append.js";
import { lockHolder } from "../journal/lock.js";
import { bareEnv, ownProgram } from "../process/own-programs.js";
import { dial, errorFrom, onMessages, send } from "../wire/messages.js";
import { keeperSocket } from "../wire/socket-folder.js";
import type { KeeperOp, KeeperParams, KeeperReply } from "./protocol.js";

const START_DEADLINE_MS = 20_000;
const MAX_STARTS = 5;

/** The keeper died before it answered. Whether it acted is told by the journal. */
export class KeeperGone extends Error {}

export class KeeperClient {
  readonly closed: Promise<void>;
  onViewClosed: (viewId: string) => void = () => {};
  readonly #socket: Socket;
  readonly #calls = new Map<unknown, { resolve: (reply: unknown) => void; reject: (error: Error) => void }>();
  #lastId = 0;

  constructor(socket: Socket) {
    this.#socket = socket;
    onMessages(socket, ({ id, reply, error, viewClosed }) => {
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

  call<Op extends KeeperOp>(op: Op, params: KeeperParams<Op>): Promise<KeeperReply<Op>> {
    if (this.#socket.destroyed) return Promise.reject(new KeeperGone());
    const id = ++this.#lastId;
    send(this.#socket, { id, op, params });
    return new Promise((resolve, reject) =>
      this.#calls.set(id, { resolve: resolve as (reply: unknown) => void, reject }),
    );
  }

  close(): void {
    this.#socket.destroy();
  }
}

type KeeperAddress = RunAddress & { socketFolder: string };

/** Settles when the keeper listens, or has exited. */
export function spawnKeeper({ runDir, runId, socketFolder }: KeeperAddress, env: Environment): Promise<void> {
  const [node, script] = ownProgram("keeper.cjs");
  const log = openSync(join(runDir, "keeper.log"), "a", 0o600);
  const child = spawn(node, [script, runDir, runId, socketFolder], {
    cwd: "/",
    env: bareEnv(env),
    detached: true,
    stdio: ["ignore", "pipe", log],
  });
  closeSync(log);
  child.unref();
  return new Promise<void>((resolve, reject) => {
    child.once("error", reject);
    child.stdout?.once("data", () => resolve()).once("close", resolve);
  }).finally(() => child.stdout?.destroy());
}

/** Connects to the run's keeper, and starts one if none is alive. */
export async function connectKeeper(run: KeeperAddress, env: Environment): Promise<KeeperClient> {
  const deadline = performance.now() + START_DEADLINE_MS;
  for (let starts = 0; starts < MAX_STARTS && performance.now() < deadline; ) {
    const socket = await dial(keeperSocket(run.socketFolder)).catch(() => null);
    if (socket) return new KeeperClient(socket);
    // A keeper that holds the lock and does not listen is just starting, or just leaving.
    if (lockHolder(run.runDir, "keeper")) {
      await pause(3);
    } else {
      starts++;
      await spawnKeeper(run, env);
    }
  }
  const holder = lockHolder(run.runDir, "keeper");
  const resume = commandFor(run.runId, "resume");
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
