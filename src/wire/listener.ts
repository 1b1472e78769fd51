import { existsSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { dirname } from "node:path";
import { watchChanges } from "../os/watch.js";
import { tolerateErrors } from "./messages.js";
import { makeSocketFolder } from "./socket-folder.js";

/**
 * Wait before making the socket again. A program that is removing the folder would fail if the socket came back early.
 */
const RESTORE_AFTER_MS = 100;

export interface ListenerHooks {
  onConnection(socket: Socket): void;
  onRestored?(): void;
  onError(error: unknown): void;
}

/**
 * Listens on a socket, and makes the socket again if a cleaner of /tmp removes it.
 * The caller must hold the lock that owns the path.
 */
export class Listener {
  readonly #path: string;
  readonly #hooks: ListenerHooks;
  #server: Server | null = null;
  #stopWatching = (): void => {};
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string, hooks: ListenerHooks) {
    this.#path = path;
    this.#hooks = hooks;
  }

  async start(): Promise<void> {
    this.close();
    makeSocketFolder(dirname(this.#path));
    rmSync(this.#path, { force: true });
    const server = createServer((socket) => this.#hooks.onConnection(tolerateErrors(socket)));
    this.#server = server;
    this.#stopWatching = watchChanges(this.#path, () => {
      this.#timer ??= setTimeout(() => this.restore().catch(this.#hooks.onError), RESTORE_AFTER_MS);
    });
    await new Promise<void>((resolve, reject) =>
      server.on("error", reject).listen({ path: this.#path, backlog: 1024 }, resolve),
    );
  }

  /** Listens again if the socket has gone. */
  async restore(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#server || existsSync(this.#path)) return;
    await this.start();
    this.#hooks.onRestored?.();
  }

  /** Takes no more connections. Open connections stay open. */
  close(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#stopWatching();
    this.#server?.close();
    this.#server = null;
  }
}
