// A bundle of its own: the SDK brings all of zod with it, and only the client needs it.

import { type AnyMessage, client, methods, RequestError } from "@agentclientprotocol/sdk";

export interface Handlers {
  onUpdate(params: { sessionId: string; update: unknown }): void;
  onPermission(params: {
    toolCall: unknown;
    options: { optionId: string; kind: string }[];
  }): Promise<string | null>;
  /** Null for a method that is not offered. */
  onOther(method: string): Promise<unknown> | null;
}

export interface Connection {
  request(method: string, params: object): Promise<unknown>;
  notify(method: string, params: object): Promise<void>;
}

export function connect(
  incoming: ReadableStream<object>,
  send: (message: object) => void,
  handlers: Handlers,
): Connection {
  const { agent } = client({ name: "paneward" })
    .onNotification(methods.client.session.update, ({ params }) => handlers.onUpdate(params))
    .onRequest(methods.client.session.requestPermission, async ({ params }) => {
      const optionId = await handlers.onPermission(params);
      return { outcome: optionId === null ? { outcome: "cancelled" } : { outcome: "selected", optionId } };
    })
    .onRequest(
      "*",
      ({ method }) => handlers.onOther(method) ?? Promise.reject(RequestError.methodNotFound(method)),
    )
    .connect({
      readable: incoming as ReadableStream<AnyMessage>,
      writable: new WritableStream({ write: send }),
    });
  return {
    request: (method, params) => agent.request(method, params),
    notify: (method, params) => agent.notify(method, params),
  };
}
