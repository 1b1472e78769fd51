import { addAbortListener } from "node:events";
import type { Socket } from "node:net";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as pause } from "node:timers/promises";
import { readableOutput } from "../api/streams.js";
import { refusal } from "../core/errors.js";
import { commandFor } from "../core/quote.js";
import { requireOneTask } from "../core/select.js";
import { RunStore } from "../journal/store.js";
import type { ViewerHello, ViewerMessage } from "../keeper/protocol.js";
import { makeTerminalRaw } from "../keeper/raw-terminal.js";
import { controlKey } from "../keeper/terminal-codes.js";
import { parseObject } from "../wire/lines.js";
import { dial, errorFrom, send } from "../wire/messages.js";
import { checkSocketFolder, keeperSocket } from "../wire/socket-folder.js";
import { BorrowedTerminal } from "./borrowed-terminal.js";
import { warn } from "./invocation.js";
import { createColourFilter } from "./render/colour-filter.js";
import { restoreOnExit } from "./terminal.js";

const LEAVE_KEY = controlKey("]");
/** A person who has pressed no key for this long has seen that the worker has ended. */
const TYPING_PAUSE_MS = 700;

/** Reads the keeper's one line of answer, and leaves the worker's bytes in the paused socket. */
function greeting(socket: Socket, noWorker: Error): Promise<{ attempt: number; hasPty: boolean }> {
  return new Promise((resolve, reject) => {
    let seen = Buffer.alloc(0);
    const read = (chunk: Buffer): void => {
      seen = Buffer.concat([seen, chunk]);
      const end = seen.indexOf("\n");
      if (end === -1) return;
      socket
        .off("data", read)
        .pause()
        .unshift(seen.subarray(end + 1));
      const { reply, error } = parseObject(seen.toString("utf8", 0, end)) ?? {};
      if (reply) resolve(reply as { attempt: number; hasPty: boolean });
      else reject(error ? errorFrom(error) : noWorker);
    };
    socket.on("data", read).once("close", () => reject(noWorker));
  });
}

/**
 * Shows a live worker in this terminal until the worker ends or the person leaves, and then restores the terminal. An
 * abort of `interruption` is reported as "ended".
 */
export async function attachTerminal(
  runDir: string,
  taskId: string,
  screen: NodeJS.WriteStream,
  interruption?: AbortSignal,
): Promise<"left" | "ended"> {
  const store = new RunStore(runDir);
  const task = requireOneTask(store.state, taskId, "attach");
  const { stdin } = process;
  const noWorker = refusal(
    "no_live_worker",
    `Task ${taskId} has no live worker.`,
    commandFor(store, "logs", taskId),
  );
  const socket = checkSocketFolder(store.socketFolder)
    ? await dial(keeperSocket(store.socketFolder)).catch(() => null)
    : null;
  if (!socket) throw noWorker;
  const size = () => ({ cols: screen.columns, rows: screen.rows });
  const tell = (message: ViewerHello | ViewerMessage): void => send(socket, message);
  tell({
    op: "attach",
    taskId: task.plan.id,
    size: screen.isTTY ? size() : null,
    canReply: screen.isTTY && stdin.isTTY,
  });
  const { attempt: number, hasPty } = await greeting(socket, noWorker).catch((error) => {
    socket.destroy();
    throw error;
  });

  store.sync();
  const attempt = task.attempts[number - 1];
  const readable = attempt ? readableOutput(store, attempt) : (chunk: Buffer) => chunk;
  const [decoder, filter] = [new StringDecoder(), createColourFilter()];
  const borrowed = hasPty && screen.isTTY ? new BorrowedTerminal(screen) : null;
  // A worker that has no terminal of its own may print only text and colours on this terminal.
  const shown = (bytes: Buffer): Buffer | string =>
    borrowed?.admit(bytes) ?? (screen.isTTY ? filter(decoder.write(bytes)) : bytes);
  const raw = hasPty && stdin.isTTY;
  let ending: "left" | "ended" = "ended";
  let keyAtMs = -Infinity;
  const leave = (): void => {
    keyAtMs = -Infinity;
    ending = "left";
    socket.destroy();
  };
  const onKeys = (keys: Buffer): void => {
    if (raw) keyAtMs = performance.now();
    const at = stdin.isTTY ? keys.toString("latin1").search(LEAVE_KEY) : -1;
    if (hasPty && at !== 0)
      tell({ op: "keys", base64: keys.subarray(0, at === -1 ? undefined : at).toString("base64") });
    if (at !== -1 || (!hasPty && stdin.isTTY && keys.includes(0x03))) leave();
  };
  const onResize = (): void => tell({ op: "size", ...size() });

  const restore = (): void => {
    if (borrowed) borrowed.giveBack();
    else if (screen.isTTY) screen.write("\x1b[0m");
    if (stdin.isTTY) stdin.setRawMode(false);
  };
  const stopGuarding = restoreOnExit(restore);

  warn(`[attached; Ctrl-] leaves${hasPty ? "" : "; this worker has no terminal, and takes no typing"}]`);
  if (raw) makeTerminalRaw();
  else if (stdin.isTTY) stdin.setRawMode(true);
  stdin.on("data", onKeys).resume();
  screen.on("resize", onResize);
  process.on("SIGINT", leave).on("SIGTERM", leave);
  socket.on("data", (chunk: Buffer) => {
    if (!screen.write(shown(readable(chunk)))) screen.once("drain", () => socket.resume()) && socket.pause();
  });
  if (interruption) addAbortListener(interruption, () => socket.destroy());
  await new Promise((resolve) => socket.resume().once("close", resolve));
  // Wait until the person stops typing. Otherwise keys meant for the worker would go to the shell or the dashboard.
  while (performance.now() - keyAtMs < TYPING_PAUSE_MS)
    await pause(keyAtMs + TYPING_PAUSE_MS - performance.now());

  process.off("SIGINT", leave).off("SIGTERM", leave);
  screen.off("resize", onResize);
  stdin.off("data", onKeys).pause();
  stopGuarding();
  restore();
  return ending;
}
