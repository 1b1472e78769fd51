import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { call } from "../../../src/surface/herdr/client.js";
import { createHerdrProvider } from "../../../src/surface/herdr/provider.js";
import { HerdrServer } from "../../../src/surface/herdr/server.js";
import { attachCommand, herdrSocketPath } from "../../../src/surface/herdr/socket-path.js";
import { patiently } from "../../../src/testing/surface-harness.js";

const label = { task: "build", status: "running", activity: "working" };
const request = { runId: "r1", argv: ["view", "v1"], label, layout: "tiled" };

function makeFolder() {
  const folder = mkdtempSync("/tmp/pw-");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function serve(answer) {
  const socket = join(makeFolder(), "s");
  const server = createServer((connection) =>
    connection
      .on("error", () => {})
      .once("data", (line) => {
        const { method, params } = JSON.parse(line);
        answer(connection, method, params);
      }),
  );
  onTestFinished(() => void server.close());
  await once(server.listen(socket), "listening");
  return socket;
}

test.each([
  { server: "sends no JSON", reply: "<html>\n", says: "not one that paneward understands" },
  {
    server: "sends the wrong shape",
    reply: '{"result":{"panes":7}}\n',
    says: "not one that paneward understands",
  },
  { server: "never ends its line", reply: "x".repeat(9 << 20), says: "not one that paneward understands" },
  { server: "hangs up", reply: "", says: "hung up" },
  {
    server: "refuses",
    reply: '{"id":"","error":{"code":"invalid_request","message":"unknown variant"}}\n',
    says: "unknown variant",
  },
])("when the server $server, open says so and no pane's fate is known", async ({ reply, says }) => {
  const socket = await serve((connection) => connection.end(reply));
  const provider = createHerdrProvider({ HERDR_SOCKET_PATH: socket });
  onTestFinished(() => provider.dispose());
  await expect(provider.open(request, patiently())).rejects.toThrow(says);
  const data = { socket, stamp: "old", runId: "r1", pid: process.pid, view: "v1", witnesses: "" };
  const pane = { id: "w1:p2", server: "old", data };
  expect(await provider.inspect(pane, { signal: AbortSignal.timeout(300) })).toBe("unknown");
});

test.each([
  { view: "has gone", pid: spawnSync("true").pid, fate: "pane-closed" },
  { view: "still runs", pid: process.pid, fate: "unknown" },
])("when the server answers only ping, a pane whose view $view is $fate", async ({ pid, fate }) => {
  const socket = await serve((connection, method) => method === "ping" && connection.end('{"result":{}}\n'));
  const data = {
    socket,
    stamp: new HerdrServer(socket).stamp(),
    runId: "r1",
    pid,
    view: "v1",
    witnesses: "",
  };
  expect(await createHerdrProvider({}).inspect({ id: "w1:p2", server: "s", data }, patiently())).toBe(fate);
});

test("a notice names paneward once, in its title", async () => {
  const sent = [];
  const socket = await serve((connection, method, params) => {
    sent.push({ method, params });
    connection.end('{"result":{}}\n');
  });
  const data = { socket, stamp: "s", runId: "r1", pid: process.pid, view: "v1", witnesses: "" };
  await createHerdrProvider({}).notify(
    { id: "w1:p2", server: "s", data },
    "paneward: a: Asks: Why?",
    patiently(),
  );
  expect(sent).toEqual([
    { method: "notification.show", params: { title: "paneward", body: "a: Asks: Why?" } },
  ]);
});

test("a reply may come in pieces and hold unknown fields", async () => {
  const tab = { tab_id: "w1:t1", workspace_id: "w1", label: "日本" };
  const bytes = Buffer.from(
    `${JSON.stringify({ extra: 1, result: { tabs: [{ ...tab, colour: "red" }] } })}\n`,
  );
  const cut = bytes.indexOf("本") + 1;
  const socket = await serve((connection) =>
    connection.write(bytes.subarray(0, cut), () => setImmediate(() => connection.end(bytes.subarray(cut)))),
  );
  expect(await call(socket, "tab.list", {}, patiently().signal)).toEqual({ tabs: [tab] });
});

test("a call gives up by itself on a server that never answers", async () => {
  const socket = await serve(() => {});
  await expect(call(socket, "tab.list", {}, new AbortController().signal)).rejects.toThrow("in time");
});

test("with no server, open names the socket and the remedy", async () => {
  const HOME = makeFolder();
  await expect(createHerdrProvider({ HOME }).open(request, patiently())).rejects.toMatchObject({
    message: `No herdr server answers at ${HOME}/.config/herdr/herdr.sock (ENOENT).`,
    remedy: expect.stringContaining("--surface headless"),
  });
});

test("another provider's pane is unknown, and is left alone", async () => {
  const provider = createHerdrProvider({ HOME: makeFolder() });
  const pane = { id: "%3", server: "1" };
  expect(await provider.inspect(pane, patiently())).toBe("unknown");
  await expect(provider.close(pane, patiently())).resolves.toBeUndefined();
});

test.each([
  { env: {}, socket: "/h/.config/herdr/herdr.sock", attach: "herdr" },
  { env: { XDG_CONFIG_HOME: "/x" }, socket: "/x/herdr/herdr.sock", attach: "herdr" },
  { env: { HERDR_SESSION: "default" }, socket: "/h/.config/herdr/herdr.sock", attach: "herdr" },
  { env: { HERDR_SESSION: "../a" }, socket: "/h/.config/herdr/herdr.sock", attach: "herdr" },
  {
    env: { HERDR_SESSION: "a" },
    socket: "/h/.config/herdr/sessions/a/herdr.sock",
    attach: "herdr --session a",
  },
  {
    env: { HERDR_SESSION: "a", HERDR_SOCKET_PATH: "/s p" },
    socket: "/s p",
    attach: "env 'HERDR_SOCKET_PATH=/s p' herdr",
  },
])("$env means the socket $socket", ({ env, socket, attach }) => {
  expect(herdrSocketPath({ HOME: "/h", ...env })).toBe(socket);
  expect(attachCommand({ HOME: "/h", ...env })).toBe(attach);
});
