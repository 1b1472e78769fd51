import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { call } from "../../../src/surface/herdr/client.js";
import { createHerdrProvider } from "../../../src/surface/herdr/provider.js";
import { HerdrServer } from "../../../src/surface/herdr/server.js";
import { attachCommand, herdrSocketPath } from "../../../src/surface/herdr/socket-path.js";
import { Tabs } from "../../../src/surface/herdr/tabs.js";
import { patiently } from "../../../src/testing/surface-harness.js";
import { until } from "../../support/until.js";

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
  const warn = vi.fn();
  const socket = await serve((connection) => connection.end(reply));
  const provider = createHerdrProvider({ HERDR_SOCKET_PATH: socket }, warn);
  onTestFinished(() => provider.dispose());
  await expect(provider.open(request, patiently())).rejects.toThrow(says);
  const data = { socket, stamp: "old", runId: "r1", pid: process.pid, view: "v1", witnesses: "" };
  const pane = { id: "w1:p2", server: "old", data };
  expect(await provider.inspect(pane, { signal: AbortSignal.timeout(300) })).toBe("unknown");
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("pane w1:p2"), expect.anything());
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
  // Only a deadline ends the wait for a fate that stays unknown.
  const options = fate === "unknown" ? { signal: AbortSignal.timeout(400) } : patiently();
  expect(await createHerdrProvider({}, vi.fn()).inspect({ id: "w1:p2", server: "s", data }, options)).toBe(
    fate,
  );
});

test("a notice names paneward once, in its title", async () => {
  const sent = [];
  const socket = await serve((connection, method, params) => {
    sent.push({ method, params });
    connection.end('{"result":{}}\n');
  });
  const data = { socket, stamp: "s", runId: "r1", pid: process.pid, view: "v1", witnesses: "" };
  await createHerdrProvider({}, vi.fn()).notify(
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
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const reply = call(socket, "tab.list", {}, new AbortController().signal);
  vi.runAllTimers();
  await expect(reply).rejects.toThrow("in time");
});

test("with no server, open names the socket and the remedy", async () => {
  const HOME = makeFolder();
  await expect(createHerdrProvider({ HOME }, vi.fn()).open(request, patiently())).rejects.toMatchObject({
    message: `No herdr server answers at ${HOME}/.config/herdr/herdr.sock (ENOENT).`,
    remedy: expect.stringContaining("--surface headless"),
  });
});

test("another provider's pane is unknown, and is left alone", async () => {
  const provider = createHerdrProvider({ HOME: makeFolder() }, vi.fn());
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

test("what fails with no caller to hear of it is passed on as a warning, with its cause", async () => {
  const socket = await serve((connection) =>
    connection.end('{"id":"","error":{"code":"broken","message":"out of order"}}\n'),
  );
  const warnings = new Map();
  const provider = createHerdrProvider({}, (message, error) => warnings.set(message, error.message));
  onTestFinished(() => provider.dispose());
  const stamp = new HerdrServer(socket).stamp();
  const data = { socket, stamp, runId: "r1", pid: process.pid, view: "v1", witnesses: "" };
  provider.adopt({ id: "w1:p2", server: "s", data });
  await until("the sidebar and the guard have given up", () => warnings.size >= 2);
  const cause = expect.stringContaining("out of order");
  expect(Object.fromEntries(warnings)).toEqual({
    "A pane's state could not be read from herdr's sidebar.": cause,
    "herdr's workspaces could not be checked.": cause,
  });
});

test("a pane that cannot be placed is a warning, and does not hold up the next", async ({ signal }) => {
  const server = new HerdrServer(join(makeFolder(), "none"));
  const warn = vi.fn();
  const tabs = new Tabs(server, signal, warn);
  for (const view of ["v1", "v2"]) tabs.place({ id: "w1:p2", stamp: "s", runId: "r1", view });
  await until("both have failed", () => warn.mock.calls.length === 2);
  expect(warn).toHaveBeenLastCalledWith("herdr's tabs could not be arranged.", expect.any(Error));
});
