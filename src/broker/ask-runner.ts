import type { Socket } from "node:net";
import type { Request } from "../core/requests/schema.js";
import { dial, errorFrom, onMessages, send } from "../wire/messages.js";

/** Returns null if there is no runner, or if the runner goes away before it answers. */
export async function askRunner(
  path: string,
  request: Request,
  signal?: AbortSignal,
): Promise<{ reply: unknown } | null> {
  const socket: Socket | null = await dial(path).catch(() => null);
  if (!socket) return null;
  const hangUp = (): void => void socket.destroy();
  signal?.addEventListener("abort", hangUp);
  try {
    signal?.throwIfAborted();
    return await new Promise((resolve, reject) => {
      socket.once("close", () => (signal?.aborted ? reject(signal.reason) : resolve(null)));
      onMessages(socket, ({ reply, error }) => (error ? reject(errorFrom(error)) : resolve({ reply })));
      send(socket, request);
    });
  } finally {
    signal?.removeEventListener("abort", hangUp);
    hangUp();
  }
}
