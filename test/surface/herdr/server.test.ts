import { describe, expect, onTestFinished, test } from "vitest";
import { listLeftoverTabs } from "../../../src/surface/herdr/leftover-tabs.js";
import { toRecord } from "../../../src/surface/herdr/pane-record.js";
import { HerdrServer } from "../../../src/surface/herdr/server.js";
import { Sidebar } from "../../../src/surface/herdr/sidebar.js";
import { patiently } from "../../../src/testing/surface-harness.js";
import { herdrName, startHerdrTrial } from "../../support/herdr.js";
import { until } from "../../support/until.js";

const blocked = { task: "deploy", status: "waiting", activity: "blocked" };

describe(`on ${herdrName}`, () => {
  test("the sidebar follows each state, and a resumed run's reports still count", async () => {
    const { herdr, trial } = await startHerdrTrial();
    const { pane } = await trial.open();
    await herdr.untilSidebarShows("build", "working");
    await trial.provider.label(pane, blocked, patiently());
    expect(await herdr.pane(pane.id)).toMatchObject({
      agent: "deploy",
      agent_status: "blocked",
      label: "deploy: waiting",
    });
    trial.provider.dispose();
    await trial
      .anotherProvider()
      .label(pane, { task: "a\u001b[2J\nb\ud800", status: "failed", activity: "idle" }, patiently());
    expect(await herdr.pane(pane.id)).toMatchObject({
      agent_status: "done",
      label: "a\\x1b[2J\\nb\ufffd: failed",
    });
  });

  test.each([
    { events: ["move"] },
    { events: ["handOff"] },
    { events: ["move", "handOff"] },
    { events: ["handOff", "move", "handOff"] },
  ])("after $events a pane is alive, keeps its state, and is closed", async ({ events }) => {
    const { herdr, trial } = await startHerdrTrial();
    const { pane, view } = await trial.open({ label: blocked });
    let { pane_id } = await herdr.untilSidebarShows("deploy", "blocked");
    for (const event of events) {
      if (event === "move") pane_id = await herdr.moveToNewWorkspace(pane_id);
      else await herdr.handOff();
      expect(await herdr.untilSidebarShows("deploy", "blocked")).toMatchObject({ pane_id });
    }
    await trial.provider.label(pane, { ...blocked, activity: "working" }, patiently());
    expect((await herdr.pane(pane_id)).agent_status).toBe("working");

    const stranger = trial.anotherProvider();
    expect(await stranger.inspect(pane, patiently())).toBe("alive");
    await stranger.close(pane, patiently());
    await view.ended();
    expect(await herdr.paneIds()).toEqual(["w1:p1"]);
  });

  test("an adopted pane gets its state back after a hand-off, though it was never labelled", async () => {
    const { herdr, trial } = await startHerdrTrial();
    const { pane } = await trial.open({ label: blocked });
    await herdr.untilSidebarShows("deploy", "blocked");
    trial.provider.dispose();
    const lifetime = new AbortController();
    onTestFinished(() => lifetime.abort());
    await new Sidebar(new HerdrServer(herdr.socket), lifetime.signal, () => {}).adopt(toRecord(pane));
    await herdr.handOff();
    expect(await herdr.untilSidebarShows("deploy", "blocked")).toMatchObject({ label: "deploy: waiting" });
  });

  test("closing a moved pane, and so its workspace, leaves the user where they were", async () => {
    const { herdr, trial } = await startHerdrTrial();
    await herdr.call("workspace.create", { focus: false });
    const { pane } = await trial.open();
    await herdr.moveToNewWorkspace(pane.id);
    await trial.provider.close(pane, patiently());
    expect(await herdr.focusedPane()).toBe("w1:p1");
  });

  test("a pane is never taken for lost in the middle of a hand-off", async () => {
    const { herdr, trial } = await startHerdrTrial();
    const { pane } = await trial.open();
    const fates = new Set();
    let handing = true;
    const handOff = herdr.handOff().finally(() => {
      handing = false;
    });
    while (handing) fates.add(await trial.provider.inspect(pane, patiently()));
    await handOff;
    expect([...fates]).toEqual(["alive"]);
  });

  test("a hand-off is no new life: a pane closed after it is pane-closed, and new panes join", async () => {
    const { herdr, trial } = await startHerdrTrial();
    const [closed, kept] = [await trial.open(), await trial.open()];
    await herdr.untilTabsHold(2);
    await herdr.handOff();
    await herdr.closePane(closed.pane.id);
    for (const provider of [trial.provider, trial.anotherProvider()]) {
      expect(await provider.inspect(closed.pane, patiently())).toBe("pane-closed");
    }
    expect((await trial.open()).pane.server).toBe(kept.pane.server);
    await herdr.untilTabsHold(2);
  });

  test("the shell that replaces a dead view after a hand-off is left to the user", async () => {
    const { herdr, trial } = await startHerdrTrial();
    const { pane, view } = await trial.open();
    await herdr.handOff();
    view.end();
    await until("the pane holds a shell", async () =>
      JSON.stringify(await herdr.call("pane.process_info", { pane_id: pane.id }).catch(() => "")).includes(
        "/bin/sh",
      ),
    );
    expect(await trial.provider.inspect(pane, patiently())).toBe("pane-closed");
    await trial.provider.close(pane, patiently());
    expect(await herdr.paneIds()).toContain(pane.id);
  });

  test("a restored tab is the user's: it is only listed, and never closed, labelled or joined", async () => {
    const { herdr, trial } = await startHerdrTrial();
    const { pane } = await trial.open();
    await herdr.untilSidebarShows("build", "working");
    expect(await listLeftoverTabs(herdr.callerEnv, patiently())).toEqual([]);
    await herdr.stop();
    await herdr.start();

    expect(await trial.provider.inspect(pane, patiently())).toBe("mux-dead");
    await trial.provider.label(pane, blocked, patiently());
    await trial.provider.close(pane, patiently());
    await expect(trial.provider.focus(pane, patiently())).rejects.toThrow("is gone");
    await Promise.all([trial.open(), trial.open()]);
    await herdr.untilTabsHold(1, 2);
    expect(await herdr.pane(pane.id)).toMatchObject({ label: "build: running", agent_status: "unknown" });
    expect(await listLeftoverTabs(herdr.callerEnv, patiently())).toEqual([
      { tabId: "w1:t2", label: "paneward r1", runId: "r1", closeCommand: "herdr tab close w1:t2" },
    ]);
  });

  test("a program that cannot start is an error", async () => {
    const { trial } = await startHerdrTrial();
    const request = { ...trial.request().request, argv: ["/no/such", "view"] };
    await expect(trial.provider.open(request, patiently())).rejects.toMatchObject({
      reason: "layout_apply_failed",
    });
  });
});
