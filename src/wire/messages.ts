import { connect, type Socket } from "node:net";
import { messageOf, PanewardError, type Problem } from "../core/errors.js";
import { formatBytes } from "../core/limits.js";
import { type JsonObject, LineSplitter, parseObject } from "./lines.js";

/** Room for the largest prompt, even if JSON escapes each of its bytes as six characters. */
export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

const UNHURRIED_MS = 100;

/** An unhurried message is not worth waking the peer for. It is sent with the next message, or after a short delay. */
export function send(socket: Socket, message: object, { unhurried = false } = {}): void {
  if (!socket.writable) return;
  if (unhurried && !socket.writableCorked) {
    socket.cork();
    setTimeout(() => socket.uncork(), UNHURRIED_MS).unref();
  }
  socket.write(`${JSON.stringify(message)}\n`);
  if (!unhurried) socket.uncork();
}

export function problemOf(error: unknown): Problem & { kind: string } {
  return error instanceof PanewardError
    ? { ...error.toJSON(), kind: error.kind }
    : {
        code: "internal",
        message: messageOf(error),
        remedy: "See the logs in the run's folder.",
        kind: "refused",
      };
}

export function errorFrom(problem: unknown): PanewardError {
  const { code, message, remedy, kind } = problem as Problem & { kind?: string };
  return new PanewardError(code, { message, remedy, kind: kind === "usage" ? "usage" : "refused" });
}

/** Reads one JSON object from each line. Any other input gets an error reply, and ends only this connection. */
export function onMessages(
  socket: Socket,
  handle: (message: JsonObject) => void,
  maxBytes = MAX_MESSAGE_BYTES,
): void {
  const lines = new LineSplitter(maxBytes);
  const reject = (code: string, message: string): void => {
    socket.off("data", read).resume();
    send(socket, { error: { code, message, remedy: "Send one JSON object a line." } });
    socket.end();
  };
  const tooLarge = (): void => reject("too_large", `A message may hold ${formatBytes(maxBytes)}.`);
  const read = (chunk: Buffer): void => {
    for (const line of lines.push(chunk)) {
      const message = line === null ? null : parseObject(line);
      if (message) handle(message);
      else if (line === null) tooLarge();
      else reject("bad_request", "The message is not a JSON object.");
      if (!message) return;
    }
    if (lines.pendingBytes > maxBytes) tooLarge();
  };
  socket.on("data", read);
}

/** A peer that vanishes shows as an error and then as `close`, and only `close` needs handling. */
export function tolerateErrors(socket: Socket): Socket {
  return socket.on("error", () => {});
}

export function dial(path: string): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = connect(path, () => resolve(tolerateErrors(socket)));
    socket.once("error", reject);
  });
}
