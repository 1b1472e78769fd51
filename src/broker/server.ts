import type { Socket } from "node:net";
import { awaitedBy, createRequestParser, type Request } from "../core/requests/schema.js";
import { Listener, type ListenerHooks } from "../wire/listener.js";
import { onMessages, problemOf, send } from "../wire/messages.js";

const WAITER_CONNECTS_MS = 2000;

/** Returns the reply, or undefined if the request should be tried again later. Throws to refuse the request. */
export type HandleRequest = (request: Request) => unknown;

interface Pending {
  socket: Socket;
  request: Request;
}

/**
 * Handles a request whose caller has gone. A parent whose wait was killed is at work again, and must count against the
 * run's concurrency.
 */
function abandon(request: Request, handle: HandleRequest): null {
  if (request.method === "await-child" || request.method === "end-turn") {
    handle({ ...request, method: "stop-waiting", params: {} });
  }
  return null;
}

/** The run's socket. Requests wait here until the runner's loop takes them. */
export class Broker {
  readonly #sockets = new Set<Socket>();
  readonly #pending = new Set<Pending>();
  readonly #parse = createRequestParser();
  readonly #onRequest: () => void;
  /** Calls and questions whose waiter is about to connect. */
  readonly #expected = new Map<string, NodeJS.Timeout>();
  #listener: Listener | null = null;

  constructor(onRequest: () => void) {
    this.#onRequest = onRequest;
  }

  async listen(path: string, hooks: Omit<ListenerHooks, "onConnection">): Promise<void> {
    const onConnection = (socket: Socket): void => {
      this.#sockets.add(socket);
      socket.once("close", () => {
        this.#sockets.delete(socket);
        if ([...this.#pending].some((pending) => pending.socket === socket)) this.#onRequest();
      });
      onMessages(socket, (message) => {
        try {
          const request = this.#parse(message);
          this.#pending.add({ socket, request });
          this.#expected.delete(awaitedBy(request) ?? "");
          this.#onRequest();
        } catch (error) {
          send(socket, { error: problemOf(error) });
        }
      });
    };
    this.#listener = new Listener(path, { ...hooks, onConnection });
    await this.#listener.start();
  }

  /** Counts a call or a question as awaited for a short time, so that its waiter has time to connect. */
  expectWaiter(id: string): void {
    clearTimeout(this.#expected.get(id));
    const giveUp = (): void => void (this.#expected.delete(id) && this.#onRequest());
    this.#expected.set(id, setTimeout(giveUp, WAITER_CONNECTS_MS).unref());
  }

  readonly isAwaited = (id: string): boolean =>
    this.#expected.has(id) ||
    [...this.#pending].some(({ socket, request }) => socket.writable && awaitedBy(request) === id);

  /**
   * Passes each waiting request to `handle`, and returns how many still wait. An error for which `isFatal` is true is
   * thrown again, and its request is left unanswered.
   */
  serve(handle: HandleRequest, isFatal: (error: unknown) => boolean): number {
    for (const pending of this.#pending) {
      const { socket, request } = pending;
      try {
        // Nothing may be marked as delivered to a caller that has gone.
        const reply = socket.writable ? handle(request) : abandon(request, handle);
        if (reply === undefined) continue;
        const { id } = (reply ?? {}) as { id?: string };
        if (id && (request.method === "hold" || request.method === "ask")) this.expectWaiter(id);
        send(socket, { reply });
      } catch (error) {
        if (isFatal(error)) throw error;
        send(socket, { error: problemOf(error) });
      }
      this.#pending.delete(pending);
    }
    return this.#pending.size;
  }

  /**
   * Stops taking requests. Existing connections stay open until `close`, because watchers take a closed connection to
   * mean that the runner has gone.
   */
  stopListening(): void {
    this.#listener?.close();
  }

  close(): void {
    this.stopListening();
    for (const socket of this.#sockets) socket.destroySoon();
  }
}
