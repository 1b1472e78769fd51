import { existsSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { setImmediate } from "node:timers/promises";
import { refusal } from "../core/errors.js";
import { runEvent } from "../core/events/draft.js";
import type { RunAddress } from "../core/quote.js";
import { commandFor } from "../core/quote.js";
import type { Environment } from "../core/team.js";
import { lockHolder } from "../journal/lock.js";
import { identify, systemTable } from "../os/identity.js";
import type { JsonObject } from "../wire/lines.js";
import { listen, onMessages, problemOf, send } from "../wire/messages.js";
import { keeperSocket, makeSocketFolder } from "../wire/socket-folder.js";
import { type KeeperOp, type KeeperParams, type KeeperReply, PROTOCOL } from "./protocol.js";
import { loadNative } from "./pty.js";
import { Recorder } from "./recorder.js";
import { Spawner } from "./spawner.js";
import { sizeIn, Viewer } from "./viewer.js";
import { Views } from "./views.js";
import { isWellFormed } from "./well-formed.js";
import { Workers } from "./workers.js";

const IDLE_EXIT_MS = 60_000;

type Handlers = {
  [Op in KeeperOp]: (params: KeeperParams<Op>, socket: Socket) => KeeperReply<Op> | Promise<KeeperReply<Op>>;
};

/** Owns a run's workers and their terminals, so that they outlive the runner and the multiplexer. */
export class Keeper {
  readonly #run: RunAddress;
  readonly #socketFolder: string;
  readonly #recorder: Recorder;
  readonly #views: Views;
  readonly #workers: Workers;
  readonly #exit: () => void;
  #runner: Socket | null = null;
  #callerEnv: Environment | null = null;
  #idleTimer: NodeJS.Timeout | undefined;
  #nextTurn: Promise<void> = Promise.resolve();

  constructor(run: RunAddress, socketFolder: string, exit: () => void) {
    const table = systemTable();
    this.#run = run;
    this.#socketFolder = socketFolder;
    this.#exit = exit;
    this.#recorder = new Recorder(run);
    this.#views = new Views(table, (viewId) => this.#runner && send(this.#runner, { viewClosed: viewId }));
    const host = {
      runDir: run.runDir,
      recorder: this.#recorder,
      spawner: new Spawner(socketFolder),
      table,
      hasRunner: () => this.#runner !== null,
    };
    this.#workers = new Workers(host, this.#views, () => this.#considerLeaving());
  }

  async start(): Promise<void> {
    makeSocketFolder(this.#socketFolder);
    this.#recorder.fact(runEvent("keeper.started", identify(process.pid)));
    await listen(keeperSocket(this.#socketFolder), (socket) => this.#serve(socket));
    this.#considerLeaving();
  }

  #considerLeaving(): void {
    clearTimeout(this.#idleTimer);
    if (this.#runner || this.#workers.busy) return;
    this.#idleTimer = setTimeout(async () => {
      if (this.#recorder.hasBacklog && existsSync(this.#run.runDir)) return this.#considerLeaving();
      await this.#views.dropAll();
      if (!lockHolder(this.#run.runDir, "runner"))
        rmSync(this.#socketFolder, { recursive: true, force: true });
      this.#exit();
    }, IDLE_EXIT_MS);
  }

  readonly #handlers: Handlers = {
    hello: ({ env }, socket) => {
      // The runner must know all that happened before it decides anything.
      this.#recorder.flush();
      this.#runner = socket;
      this.#callerEnv ??= env;
      this.#considerLeaving();
      socket.once("close", () => {
        if (this.#runner === socket) this.#runner = null;
        this.#considerLeaving();
      });
      return { protocol: PROTOCOL, env: this.#callerEnv, views: this.#views.handOver() };
    },
    "expect-view": async ({ viewId, deadlineMs }) => {
      // It is loaded while the view starts. If that fails, the pane's task runs headless for that reason.
      loadNative();
      return { connected: await this.#views.expect(viewId, deadlineMs) };
    },
    "drop-view": ({ viewId, linger }) => this.#views.drop(viewId, linger).then(() => ({})),
    start: (params) => this.#workers.start(params),
    show: (params) => this.#workers.show(params),
    stop: (params) => this.#workers.stop(params).then(() => ({})),
    "set-clock": (params) => {
      this.#workers.at(params)?.setClock(params.paused);
      return {};
    },
    shutdown: async () => {
      await this.#views.dropAll();
      this.#exit();
      return {};
    },
  };

  #serve(socket: Socket): void {
    let viewer: Viewer | null = null;
    onMessages(socket, (message) => {
      if (viewer) {
        viewer.receive(message);
      } else if (message.op === "view" && typeof message.viewId === "string") {
        viewer = this.#views.admit(socket, message);
        if (!viewer) socket.destroy();
      } else if (message.op === "attach" && typeof message.taskId === "string") {
        viewer = this.#attach(socket, message);
      } else {
        void this.#answer(socket, message);
      }
    });
  }

  #attach(socket: Socket, { taskId, size }: JsonObject): Viewer | null {
    const worker = this.#workers.ofTask(String(taskId));
    if (!worker) {
      const remedy = commandFor(this.#run, "logs", String(taskId));
      send(socket, {
        error: problemOf(refusal("no_live_worker", `Task ${taskId} has no live worker.`, remedy)),
      });
      socket.end();
      return null;
    }
    send(socket, { reply: { attempt: worker.spec.attempt, hasPty: worker.hasPty } });
    const viewer = new Viewer(socket, sizeIn(size));
    worker.audience.join(viewer, false);
    return viewer;
  }

  /** Calls keep their order. A start blocks for milliseconds, so exits and keys are taken in after each. */
  #takeTurn(op: KeeperOp): Promise<void> {
    const turn = this.#nextTurn;
    if (op === "start") this.#nextTurn = turn.then(() => setImmediate());
    return turn;
  }

  async #answer(socket: Socket, { id, op, params, unhurried }: JsonObject): Promise<void> {
    try {
      if (!isWellFormed(op, params)) {
        throw refusal("bad_request", "The keeper knows no such request.", "Use the paneward command.");
      }
      // A view may be on its way already, and is turned away unless it is expected.
      if (op !== "expect-view") await this.#takeTurn(op);
      // The next runner asks again for whatever is still called for.
      if (socket.destroyed) return;
      const handler = this.#handlers[op] as (params: unknown, socket: Socket) => unknown;
      send(socket, { id, reply: await handler(params, socket) }, { unhurried: unhurried === true });
    } catch (error) {
      send(socket, { id, error: problemOf(error) });
    }
  }
}
