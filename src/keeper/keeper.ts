import { existsSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { setImmediate } from "node:timers/promises";
import type { Problem } from "../core/errors.js";
import { refusal } from "../core/errors.js";
import { runEvent } from "../core/events/draft.js";
import type { RunAddress } from "../core/quote.js";
import { commandFor } from "../core/quote.js";
import type { Environment } from "../core/team.js";
import { writeFailure } from "../journal/append.js";
import { lockHolder } from "../journal/lock.js";
import { Children } from "../os/children.js";
import { identify, systemTable } from "../os/identity.js";
import type { JsonObject } from "../wire/lines.js";
import { Listener } from "../wire/listener.js";
import { onMessages, problemOf, send } from "../wire/messages.js";
import { keeperSocket } from "../wire/socket-folder.js";
import { Notices } from "./notices.js";
import { type KeeperOp, type KeeperParams, type KeeperReply, PROTOCOL } from "./protocol.js";
import { Recorder } from "./recorder.js";
import { Steps } from "./steps.js";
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
  readonly #steps: Steps;
  readonly #notices: Notices;
  readonly #listener: Listener;
  readonly #exit: () => void;
  #runner: Socket | null = null;
  #callerEnv: Environment | null = null;
  #lastWords: KeeperParams<"last-words"> = { notice: null, delayMs: 0 };
  #lastWordsTimer: NodeJS.Timeout | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #nextTurn: Promise<void> = Promise.resolve();

  constructor(run: RunAddress, socketFolder: string, exit: () => void) {
    const table = systemTable();
    const children = new Children();
    children.adoptOrphans();
    this.#run = run;
    this.#socketFolder = socketFolder;
    this.#exit = exit;
    this.#recorder = new Recorder(run);
    this.#views = new Views(table, (viewId) => this.#runner && send(this.#runner, { viewClosed: viewId }));
    this.#notices = new Notices(children);
    this.#listener = new Listener(keeperSocket(socketFolder), {
      onConnection: (socket) => this.#serve(socket),
      onError: console.error,
    });
    const host = {
      ...run,
      recorder: this.#recorder,
      children,
      table,
      callerEnv: () => this.#callerEnv ?? {},
      hasRunner: () => this.#runner !== null,
      onDiskFull: (diskFull: Problem) => this.#runner && send(this.#runner, { diskFull }),
    };
    this.#steps = new Steps({
      ...host,
      intent: (event) => this.#recorder.intent(event, false),
      fact: (event) => this.#recorder.fact(event),
      onIdle: () => this.#considerLeaving(),
    });
    this.#workers = new Workers(host, this.#views, () => this.#considerLeaving());
  }

  async start(): Promise<void> {
    this.#recorder.fact(runEvent("keeper.started", identify(process.pid)));
    await this.#listener.start();
    this.#considerLeaving();
  }

  #considerLeaving(): void {
    clearTimeout(this.#idleTimer);
    if (this.#runner || this.#workers.busy || this.#steps.busy) return;
    this.#idleTimer = setTimeout(async () => {
      if (this.#recorder.hasBacklog && existsSync(this.#run.runDir)) return this.#considerLeaving();
      await this.#views.dropAll();
      await this.#notices.settled();
      if (this.#runner) return;
      if (!lockHolder(this.#run.runDir, "runner"))
        rmSync(this.#socketFolder, { recursive: true, force: true });
      this.#exit();
    }, IDLE_EXIT_MS);
  }

  #runnerLeft(): void {
    const { notice, delayMs } = this.#lastWords;
    this.#runner = null;
    for (const worker of this.#workers.all()) worker.clock.runnerLeft();
    if (notice) this.#lastWordsTimer = setTimeout(() => this.#notices.send(notice), delayMs);
    this.#considerLeaving();
  }

  #diskFull(): Problem | undefined {
    for (const { logs } of this.#workers.all()) logs.retry();
    const obstacle = this.#workers.all().find(({ logs }) => logs.obstacle)?.logs.obstacle;
    return obstacle ? writeFailure(this.#run, obstacle).toJSON() : undefined;
  }

  readonly #handlers: Handlers = {
    hello: ({ env }, socket) => {
      const diskFull = this.#diskFull();
      // The runner must know all that happened before it decides anything.
      this.#recorder.flush();
      clearTimeout(this.#lastWordsTimer);
      this.#lastWords = { notice: null, delayMs: 0 };
      this.#runner = socket;
      this.#callerEnv ??= env;
      this.#considerLeaving();
      socket.once("close", () => this.#runner === socket && this.#runnerLeft());
      return { protocol: PROTOCOL, env: this.#callerEnv, views: this.#views.handOver(), diskFull };
    },
    "expect-view": async ({ viewId, deadlineMs }) => {
      const arrival = this.#views.expect(viewId, deadlineMs);
      await this.#listener.restore();
      return { connected: await arrival };
    },
    "drop-view": ({ viewId, linger }) => this.#views.drop(viewId, linger).then(() => ({})),
    "last-key": ({ viewId }) => ({ agoMs: this.#views.sinceKeyMs(viewId) }),
    claim: (params) => this.#workers.claim(params),
    start: (params) => this.#workers.start(params),
    show: (params) => this.#workers.show(params),
    stop: (params) => this.#workers.stop(params).then(() => ({})),
    "set-clock": (params) => {
      this.#workers.at(params)?.clock.setPaused(params.paused);
      return {};
    },
    step: (params) => {
      this.#steps.see(params);
      return {};
    },
    wait: (key, socket) => {
      const leave = this.#workers.at(key)?.clock.addWaiter();
      if (leave) socket.once("close", leave);
      return {};
    },
    record: ({ events }) => {
      this.#recorder.fact(...events);
      return {};
    },
    notify: async (notice) => ({ failure: await this.#notices.send(notice) }),
    "last-words": (words) => {
      this.#lastWords = words;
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

  #attach(socket: Socket, { taskId, size, canReply }: JsonObject): Viewer | null {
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
    const viewer = new Viewer(socket, sizeIn(size), canReply === true);
    worker.audience.join(viewer, false);
    return viewer;
  }

  /**
   * Calls are handled in order. A start blocks for milliseconds, so after each start the event loop gets a turn to take
   * in exits and keys.
   */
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
      // `expect-view` skips the queue: the view may already be on its way, and an unexpected view is turned away.
      if (op !== "expect-view") await this.#takeTurn(op);
      // A call from a runner that has gone is dropped, since the next runner repeats what is still needed. A notice is
      // not dropped, because the next runner does not know of it.
      if (socket.destroyed && op !== "notify") return;
      const handler = this.#handlers[op] as (params: unknown, socket: Socket) => unknown;
      send(socket, { id, reply: await handler(params, socket) }, { unhurried: unhurried === true });
    } catch (error) {
      send(socket, { id, error: problemOf(error) });
    }
  }
}
