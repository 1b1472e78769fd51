import { connect } from "node:net";
import { LINGER, type ViewerHello, type ViewerMessage } from "./protocol.js";
import { makeTerminalRaw } from "./raw-terminal.js";

// The program in a pane. It only relays, and SIGHUP ends it at once because nothing here handles it.

const [socketPath = "", viewId = ""] = process.argv.slice(2);
const { stdin, stdout } = process;
const buffer = Buffer.allocUnsafe(64 * 1024);
let lastBytes = "";
let lingering = false;

function show(count: number): boolean {
  // Writes to a terminal are synchronous, so the buffer is free again afterwards.
  stdout.write(buffer.subarray(0, count));
  lastBytes = (lastBytes + buffer.toString("latin1", Math.max(0, count - LINGER.length), count)).slice(
    -LINGER.length,
  );
  return true;
}

const socket = connect({ path: socketPath, onread: { buffer, callback: show } });
const send = (message: ViewerHello | ViewerMessage): boolean => socket.write(`${JSON.stringify(message)}\n`);
const size = () => ({ cols: stdout.columns, rows: stdout.rows });
const leave = (): never => process.exit(0);

// A size or a key that is sent just as the keeper leaves is an error, which must not close a kept pane.
socket.on("error", () => {});
socket.on("close", () => {
  lingering = lastBytes === LINGER;
  if (!lingering) leave();
});
stdout.on("error", leave).on("resize", () => lingering || send({ op: "size", ...size() }));
stdin.on("error", leave).on("end", leave);
stdin.on("data", (keys: Buffer) =>
  lingering ? leave() : send({ op: "keys", base64: keys.toString("base64") }),
);

send({ op: "view", viewId, pid: process.pid, term: process.env.TERM ?? null, ...size() });
// Raw mode is set after the hello is sent, so that the worker starts meanwhile, but before any output is read.
if (stdin.isTTY) socket.once("connect", makeTerminalRaw);
