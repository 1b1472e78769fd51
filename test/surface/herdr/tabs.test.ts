import { describe, expect, onTestFinished, test } from "vitest";
import { listLeftoverTabs } from "../../../src/surface/herdr/leftover-tabs.js";
import { toRecord } from "../../../src/surface/herdr/pane-record.js";
import { createHerdrProvider } from "../../../src/surface/herdr/provider.js";
import { HerdrServer } from "../../../src/surface/herdr/server.js";
import { Tabs } from "../../../src/surface/herdr/tabs.js";
import { patiently } from "../../../src/testing/surface-harness.js";
import { herdrName, startHerdrTrial } from "../../support/herdr.js";
import { until } from "../../support/until.js";

function areas(node, area = 1) {
  if (node.type === "pane") return [area];
  return [...areas(node.first, area * node.ratio), ...areas(node.second, area * (1 - node.ratio))];
}

function untilEven(herdr, tab_id, count) {
  return until(`${count} panes share the tab evenly`, async () => {
    const shares = areas((await herdr.call("layout.export", { tab_id })).layout.root);
    return shares.length === count && shares.every((share) => Math.abs(share - 1 / count) < 0.01);
  });
}

const openMany = (trial, count, options = {}) =>
  Promise.all(Array.from({ length: count }, () => trial.open(options)));

function providerFor(env) {
  const provider = createHerdrProvider(env, () => {});
  onTestFinished(() => provider.dispose());
  return provider;
}

describe(`on ${herdrName}`, () => {
  test("a run's panes share one even, labelled tab, which goes with the last of them", async () => {
    const { herdr, trial } = await startHerdrTrial();
    const opened = await openMany(trial, 6);
    const [tab] = await herdr.untilTabsHold(6);
    expect(tab).toMatchObject({ label: "paneward r1", workspace_id: "w1", focused: false });
    await untilEven(herdr, tab.tab_id, 6);
    expect((await herdr.pane(opened[0].pane.id)).label).toBe("build: running");
    expect(await herdr.focusedPane()).toBe("w1:p1");
    expect(opened[0].pane.attachCommand).toBeUndefined();

    await Promise.all(opened.map(({ pane }) => trial.provider.close(pane, patiently())));
    expect(await herdr.paneIds()).toEqual(["w1:p1"]);
  });

  test("the panes that are left even out when one is closed", async () => {
    const { herdr, trial } = await startHerdrTrial();
    const opened = [];
    for (let count = 1; count <= 5; count++) opened.push(await trial.open());
    const [tab] = await herdr.untilTabsHold(5);
    // The third and the fifth pane share a column with the second.
    await trial.provider.close(opened[2].pane, patiently());
    await untilEven(herdr, tab.tab_id, 4);
  });

  test("the tenth pane starts another tab", async () => {
    const { herdr, trial } = await startHerdrTrial();
    await openMany(trial, 11);
    const tabs = await until("two tabs hold them", async () => {
      const all = await herdr.tabs();
      return all.length === 3 && all;
    });
    expect(tabs.map((tab) => tab.pane_count).sort()).toEqual([1, 2, 9]);
  });

  test("the windows layout gives each pane a tab, and another run has tabs of its own", async () => {
    const { herdr, trial } = await startHerdrTrial();
    await openMany(trial, 2, { layout: "windows" });
    await openMany(trial, 2, { runId: "r2" });
    const tabs = await herdr.untilTabsHold(1, 1, 2);
    expect(tabs.map((tab) => tab.label)).toEqual([
      "build (paneward r1)",
      "build (paneward r1)",
      "paneward r2",
    ]);
  });

  test("a pane's own tab is named for its next task, unless the user has named it", async () => {
    const { herdr, trial } = await startHerdrTrial();
    const opened = await openMany(trial, 2, { layout: "windows" });
    await herdr.call("tab.rename", { tab_id: "w1:t3", label: "mine" });
    const label = { task: "test", status: "running", activity: "working" };
    for (const { pane } of opened) await trial.provider.label(pane, label, patiently());
    const labels = (await herdr.untilTabsHold(1, 1)).map((tab) => tab.label);
    expect(labels).toEqual(["test (paneward r1)", "mine"]);

    await herdr.stop();
    await herdr.start();
    expect(await listLeftoverTabs(herdr.callerEnv, patiently())).toMatchObject([
      { tabId: "w1:t2", runId: "r1" },
    ]);
  });

  test("a zoomed tab stays zoomed, and new panes gather in another", async () => {
    const { herdr, trial } = await startHerdrTrial();
    const [{ pane }] = await openMany(trial, 2);
    const [{ tab_id }] = await herdr.untilTabsHold(2);
    await herdr.call("pane.zoom", { pane_id: pane.id, mode: "on" });
    await openMany(trial, 2);
    await herdr.untilTabsHold(2, 2);
    expect((await herdr.call("layout.export", { tab_id })).layout.zoomed).toBe(true);
    expect(await herdr.focusedPane()).toBe(pane.id);
  });

  test("a tab that the user renamed is still the run's, and one that they closed is made again", async () => {
    const { herdr, trial } = await startHerdrTrial();
    await openMany(trial, 2);
    const [{ tab_id }] = await herdr.untilTabsHold(2);
    await herdr.call("tab.rename", { tab_id, label: "mine" });
    await trial.open();
    await herdr.untilTabsHold(3);
    await herdr.call("tab.close", { tab_id });
    await openMany(trial, 2);
    expect(await herdr.untilTabsHold(2)).toMatchObject([{ label: "paneward r1" }]);
  });

  test("new panes do not follow one that the user moved into their own tab", async () => {
    const { herdr, trial } = await startHerdrTrial();
    const { pane } = await trial.open();
    const destination = { type: "tab", tab_id: "w1:t1", split: "right", ratio: 0.25 };
    await herdr.call("pane.move", { pane_id: pane.id, destination });
    await openMany(trial, 2);
    await herdr.untilTabsHold(2);
    expect((await herdr.call("layout.export", { tab_id: "w1:t1" })).layout.root.ratio).toBe(0.25);
  });

  test("a pane that the user moves before its turn to be placed stays there, and their tab stays theirs", async ({
    signal,
  }) => {
    const { herdr, trial } = await startHerdrTrial();
    // The provider does not place these, which leaves the moment to the test.
    const records = (await openMany(trial, 4, { layout: "windows" })).map(({ pane }) => toRecord(pane));
    const server = new HerdrServer(records[0].socket);
    const tabs = new Tabs(server, signal, () => {});
    const moved = [records[0], records[2]];
    const destination = { type: "tab", tab_id: "w1:t1", split: "right" };
    for (const { id } of moved) await herdr.call("pane.move", { pane_id: id, destination });
    for (const record of records) {
      server.remember(record);
      tabs.place(record);
    }
    await herdr.untilTabsHold(2);
    for (const { id } of moved) expect((await herdr.pane(id)).tab_id).toBe("w1:t1");
  });

  test("new panes join an adopted one", async () => {
    const { herdr, trial } = await startHerdrTrial();
    const { pane } = await trial.open();
    trial.provider.dispose();
    const provider = trial.anotherProvider();
    provider.adopt(pane);
    await trial.open({ provider });
    await herdr.untilTabsHold(2);
  });

  test("panes open where the caller's pane is, though it has moved and the user looks elsewhere", async () => {
    const { herdr, trial } = await startHerdrTrial();
    await herdr.runInTab(["sleep", "600"]);
    await herdr.moveToNewWorkspace("w1:p1");
    await herdr.call("workspace.create", { focus: true });
    expect((await trial.open()).pane.id).toMatch(/^w2:/);
    expect(await herdr.focusedPane()).toBe("w3:p1");
  });

  test("when the caller's workspace has been closed, panes open in the one in front", async () => {
    const { herdr, trial } = await startHerdrTrial();
    await trial.provider.close((await trial.open()).pane, patiently());
    await herdr.call("workspace.create", { focus: true });
    await herdr.closePane("w1:p1");
    expect((await trial.open()).pane.id).toMatch(/^w2:/);
  });

  test("outside herdr, panes open on the usual socket, in one new workspace if there is none", async () => {
    const { herdr, trial } = await startHerdrTrial();
    await herdr.closePane("w1:p1");
    const opened = await openMany(trial, 3, { provider: providerFor({ HOME: herdr.home }) });
    expect(opened.map(({ pane }) => pane.attachCommand)).toEqual(["herdr", "herdr", "herdr"]);
    expect((await herdr.call("workspace.list")).workspaces).toHaveLength(1);
    // The pane's own socket counts, not that of whoever holds it.
    await providerFor({ HOME: `${herdr.home}/elsewhere` }).close(opened[0].pane, patiently());
    await opened[0].view.ended();
  });
});
