import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { systemTable } from "../../../src/os/identity.js";
import { isSurfaceServer } from "../../../src/surface/servers.js";
import { driver } from "../../../src/surface/zellij/driver.js";
import { patiently } from "../../../src/testing/surface-harness.js";
import { until } from "../../support/until.js";
import { Zellij } from "../../support/zellij.js";

test("a new tab has the user's bar and none of their other panes, and names are only text", async () => {
  const layout = `pane; pane; pane size=1 borderless=true { plugin location="tab-bar"; };`;
  const zellij = await Zellij.started({ layout });
  await zellij.shows("Tab #1");
  const trial = zellij.trial();
  const label = { task: '-a"\\ \x1b]0;x\x07\x9b\n', status: "running", activity: "working" };
  const { pane } = await trial.open({ layout: "windows", label });
  const names = async () => (await zellij.panes()).slice(2).flatMap((row) => [row.tab_name, row.title]);
  const shown = String.raw`-a"\ \x1b]0;x\x07\x9b\n`;
  expect(await names()).toEqual([`${shown}: running`, `${shown}: running`]);
  await trial.provider.label(pane, { ...label, status: "failed" }, patiently());
  expect(await names()).toEqual([`${shown}: failed`, `${shown}: failed`]);
  const bars = (await zellij.panes({ plugins: true })).map((row) => [row.tab_id, row.pane_y]);
  expect(bars).toEqual([0, 1].map((tab) => [tab, 47]));
});

test("a zoomed tab is left alone, and after a detach panes join a tab that is there", async () => {
  const zellij = await Zellij.started();
  const trial = zellij.trial();
  const [first, second] = [await trial.open(), await trial.open()];
  await zellij.type("typed");
  await trial.provider.focus(first.pane, patiently());
  await trial.provider.focus(first.pane, patiently());
  const focus = [first, second].map(({ pane }) => trial.provider.hasFocus(pane, patiently()));
  expect(await Promise.all(focus)).toEqual([true, false]);
  await zellij.act("toggle-fullscreen");

  const third = await trial.open();
  await zellij.detach();
  const fourth = await trial.open({ layout: "windows" });
  const rows = await zellij.panes();
  const rowOf = ({ pane }) => rows.find(({ id }) => id === pane.id);
  expect([first, second, third, fourth].map((opened) => rowOf(opened).tab_id)).toEqual([1, 1, 2, 2]);
  expect(rowOf(first).is_fullscreen).toBe(true);
});

test("with no client, a session that is full refuses a pane with the remedy", async () => {
  const zellij = await Zellij.started({ attached: false });
  const trial = zellij.trial();
  for (let count = 0; count < 8; count++) await trial.open();
  await expect(trial.open()).rejects.toThrow(/No tab .* has room.* until you attach/);
  expect(await zellij.panes()).toHaveLength(9);
});

test("neither a renaming nor a stopped session beside it keeps a session out of reach", async () => {
  const zellij = await Zellij.started({ attached: false });
  const trial = zellij.trial();
  const { pane } = await trial.open();
  await zellij.act("rename-session", "renamed");
  const sockets = join(zellij.env.ZELLIJ_SOCKET_DIR, "contract_version_1");
  await until("the socket is renamed", () => readdirSync(sockets).includes("renamed"));
  zellij.name = "neighbour";
  await zellij.start();
  process.kill(zellij.pid, "SIGSTOP");

  expect(await trial.provider.inspect(pane, patiently())).toBe("alive");
  expect((await trial.open({ provider: trial.anotherProvider() })).pane.server).toBe(pane.server);
});

test("a caller outside Zellij gets a session of the run's own, which has no secrets and ends with its panes", async () => {
  const zellij = new Zellij();
  const trial = zellij.trial({ ...zellij.outside, API_KEY: "secret" });
  const opened = [await trial.open(), await trial.open()];
  const [{ pane }] = opened;
  zellij.name = String(pane.data.session);
  expect(pane.attachCommand).toMatch(/^env \S+\/sockets'? zellij attach paneward-r1-\w+$/);
  expect((await zellij.panes()).map((row) => row.title)).toEqual(["build: running", "build: running"]);
  const table = systemTable();
  const server = table.get(Number(pane.data.serverPid));
  expect([isSurfaceServer(server, table), table.carries(server.pid, "secret")]).toEqual([true, false]);

  const leftovers = () => driver.examine(zellij.outside, { isInside: false, ...patiently() });
  expect(await leftovers()).toEqual([]);
  for (const { view } of opened) view.end();
  const leftover = await until("doctor sees an empty session", async () => (await leftovers())[0]);
  expect(leftover.remedy).toBe(`zellij kill-session ${zellij.name}`);

  await Promise.all(opened.map(({ pane }) => trial.provider.close(pane, patiently())));
  await until("the session has ended", () => zellij.processes().length === 0);
  expect((await zellij.run("list-sessions")).stdout).toBe("");
});
