import { writeSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { codeOf, messageOf, PanewardError } from "../../core/errors.js";
import { envelope, type Method, RESULTS, type Result } from "./replies.js";

const CALL_DEADLINE_MS = 5000;
const REPLY_LIMIT_CHARS = 8 * 1024 * 1024;
const REMEDY = "Check the server with `herdr status`, or run with `--surface headless`.";

/** A failed call. `reason` is herdr's own error code, a system one such as `ENOENT`, or one of this file's. */
export class HerdrError extends PanewardError {
  constructor(
    readonly reason: string,
    message: string,
    remedy: string = REMEDY,
  ) {
    super("herdr_failed", { message, remedy });
  }
}

export function failedWith(error: unknown, ...reasons: string[]): boolean {
  return error instanceof HerdrError && reasons.includes(error.reason);
}

/** For `catch`: turns the named failures into null. */
export function tolerate(...reasons: string[]): (error: unknown) => null {
  return (error) => {
    if (failedWith(error, ...reasons)) return null;
    throw error;
  };
}

export function unreachable(socket: string, error: unknown): HerdrError {
  const code = codeOf(error) ?? "unreachable";
  if (code === "ECONNRESET" || code === "EPIPE") return hungUp(socket);
  return new HerdrError(
    code,
    `No herdr server answers at ${socket} (${codeOf(error) ?? messageOf(error)}).`,
    "Start one with `herdr`, or run with `--surface headless`.",
  );
}

function hungUp(socket: string): HerdrError {
  return new HerdrError("hung_up", `herdr at ${socket} hung up without a reply.`);
}

/** Waits for work that several callers share, but only as long as this caller's signal allows. */
export function inTime<T>(socket: string, shared: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new HerdrError("late", `herdr at ${socket} did not answer in time.`));
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp);
    shared.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
  });
}

export function requestLine(method: string, params: object): string {
  return `${JSON.stringify({ id: "paneward", method, params })}\n`;
}

/**
 * herdr sleeps 100 ms if a request is not there at its first read, and `write` waits for the next turn of
 * the event loop. A Unix socket is connected at once, so write straight to it where Node shows its descriptor.
 */
function connectAndSend(socket: string, request: Buffer): Socket {
  const connection: Socket & { _handle?: { fd: number } } = connect(socket);
  let sent = 0;
  try {
    if (connection._handle) sent = writeSync(connection._handle.fd, request);
  } catch {
    // A failed write is harmless: the connection reports its own error, or the request is sent the usual way below.
  }
  if (sent < request.length) connection.write(request.subarray(sent));
  return connection;
}

/** herdr serves one request on each connection. */
function exchange(socket: string, method: Method, params: object, signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    const late = (): HerdrError =>
      new HerdrError("late", `herdr at ${socket} did not answer ${method} in time.`);
    if (signal.aborted) return reject(late());
    const connection = connectAndSend(socket, Buffer.from(requestLine(method, params))).setEncoding("utf8");
    const finish = (outcome: string | HerdrError): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
      connection.destroy();
      if (typeof outcome === "string") resolve(outcome);
      else reject(outcome);
    };
    const giveUp = (): void => finish(late());
    const timer = setTimeout(giveUp, CALL_DEADLINE_MS);
    signal.addEventListener("abort", giveUp);
    let received = "";
    connection.on("data", (chunk: string) => {
      const end = chunk.indexOf("\n");
      received += end < 0 ? chunk : chunk.slice(0, end);
      if (end >= 0) finish(received);
      else if (received.length > REPLY_LIMIT_CHARS) finish(malformed(method));
    });
    connection.on("error", (error) => finish(unreachable(socket, error)));
    connection.on("end", () => finish(hungUp(socket)));
  });
}

function malformed(method: Method): HerdrError {
  return new HerdrError(
    "malformed",
    `herdr's reply to ${method} is not one that paneward understands.`,
    "Use herdr 0.8.2 or later, or run with `--surface headless`.",
  );
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return null;
  }
}

export async function call<M extends Method>(
  socket: string,
  method: M,
  params: object,
  signal: AbortSignal,
): Promise<Result<M>> {
  const reply = envelope.safeParse(parseJson(await exchange(socket, method, params, signal))).data;
  if (reply?.error) throw new HerdrError(reply.error.code, `herdr refused ${method}: ${reply.error.message}`);
  const result = RESULTS[method].safeParse(reply?.result);
  if (!result.success) throw malformed(method);
  return result.data as Result<M>;
}
