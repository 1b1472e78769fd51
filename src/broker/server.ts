import type { Server, Socket } from "node:net";
import { createRequestParser, type Request } from "../core/requests/schema.js";
import { listen, onMessages, problemOf, send } from "../wire/messages.js";

/** Gives the reply, or undefined to be asked again later. It throws to refuse. */
export type HandleRequest = (request: Request) => unknown;

interface Pending {
  socket: Socket;
  request: Request;
}

/** A parent whose wait was killed is at work again, and must count against the run's concurrency. */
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
  #server: Server | null = null;

  constructor(onRequest: () => void) {
    this.#onRequest = onRequest;
  }

  async listen(path: string): Promise<void> {
    this.#server = await listen(path, (socket) => {
      this.#sockets.add(socket);
      socket.once("close", () => {
        this.#sockets.delete(socket);
        if ([...this.#pending].some((pending) => pending.socket === socket)) this.#onRequest();
      });
      onMessages(socket, (message) => {
        try {
          this.#pending.add({ socket, request: this.#parse(message) });
          this.#onRequest();
        } catch (error) {
          send(socket, { error: problemOf(error) });
        }
      });
    });
  }

  /** Puts each waiting request to `handle`. What `isFatal` accepts is thrown on, and the request left unanswered. */
  serve(handle: HandleRequest, isFatal: (error: unknown) => boolean): void {
    for (const pending of this.#pending) {
      const { socket, request } = pending;
      try {
        // Nothing may be marked as delivered to a caller that has gone.
        const reply = socket.writable ? handle(request) : abandon(request, handle);
        if (reply === undefined) continue;
        send(socket, { reply });
      } catch (error) {
        if (isFatal(error)) throw error;
        send(socket, { error: problemOf(error) });
      }
      this.#pending.delete(pending);
    }
  }

  /** Stops taking requests. Connections stay open until `close`, whose end tells watchers that the runner has gone. */
  stopListening(): void {
    this.#server?.close();
    this.#server = null;
  }

  close(): void {
    this.stopListening();
    for (const socket of this.#sockets) socket.destroySoon();
  }
}
