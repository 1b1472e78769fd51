// Plays `herdr server` where the real one is not installed. Its panes are real processes on real ptys.
// test/surface/herdr/recording.test.ts holds it to what the real one did.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { methodsOf } from "./stand-in-methods.mjs";
import { Refusal, Session } from "./stand-in-session.mjs";

const SAVE_DELAY_MS = 5000;
const HAND_OFF_GAP_MS = 50;

process.title = "herdr";
const folder = join(process.env.HOME, ".config/herdr");
const socketPath = join(folder, "herdr.sock");
const savePath = join(folder, "session.json");
const config = readFileSync(join(folder, "config.toml"), "utf8");
const session = new Session(socketPath);
const connections = new Set();
let listener;
let saveTimer;
let stopping = false;

const save = () => writeFileSync(savePath, session.serialize());

async function stop() {
  stopping = true;
  clearTimeout(saveTimer);
  save();
  await Promise.all(session.panes().map((pane) => session.hangUp(pane)));
  rmSync(socketPath, { force: true });
  process.exit();
}

const methods = {
  ...methodsOf(session, { confirmsClose: !/^confirm_close = false$/m.test(config) }),
  ping: () => ({ type: "pong", version: "0.8.2", protocol: 20 }),
  "events.subscribe": ({ subscriptions }, caller) => {
    const deliver = (name) => {
      if (subscriptions.some(({ type }) => type === name))
        caller.write(`${JSON.stringify({ event: name.replace(".", "_") })}\n`);
    };
    session.on("event", deliver);
    caller.on("close", () => session.off("event", deliver));
    return { type: "subscription_started" };
  },
  "server.stop": () => {
    stopping = true;
    setImmediate(stop);
  },
  // Node cannot pass a pty to another process, so this one stays, and loses what a successor would.
  "server.live_handoff": async (_, caller) => {
    listener.close();
    for (const connection of connections) if (connection !== caller) connection.destroy();
    session.handOff();
    await pause(HAND_OFF_GAP_MS);
    await listen();
  },
};

async function answer(line, connection) {
  let request;
  try {
    request = JSON.parse(line);
  } catch {
    request = {};
  }
  const { id, method, params } = request;
  if (typeof id !== "string" || !params || !methods[method])
    return { id: "", error: { code: "invalid_request" } };
  if (stopping && method !== "ping") return { id, error: { code: "server_unavailable" } };
  try {
    return { id, result: (await methods[method](params, connection)) ?? { type: "ok" } };
  } catch (error) {
    if (error instanceof Refusal) return { id, error: { code: error.message } };
    throw error;
  }
}

function serve(connection) {
  connections.add(connection);
  connection.on("error", () => {}).on("close", () => connections.delete(connection));
  const lines = createInterface({ input: connection }).on("error", () => {});
  lines.once("line", async (line) => {
    if (line === "") return connection.end();
    const reply = await answer(line, connection);
    if (reply.error) reply.error.message = reply.error.code.replaceAll("_", " ");
    connection.write(`${JSON.stringify(reply)}\n`);
    if (reply.result?.type !== "subscription_started") connection.end();
    clearTimeout(saveTimer);
    if (!stopping) saveTimer = setTimeout(save, SAVE_DELAY_MS);
  });
}

function listen() {
  rmSync(socketPath, { force: true });
  return new Promise((resolve) => {
    listener = createServer(serve).listen(socketPath, resolve);
  });
}

if (existsSync(savePath)) session.restore(readFileSync(savePath, "utf8"));
process.on("SIGTERM", stop);
await listen();
