import { onTestFinished } from "vitest";
import { createHerdrProvider } from "../../src/surface/herdr/provider.js";
import { Trial } from "../../src/testing/surface-harness.js";
import { PrivateHerdr, STAND_IN } from "./herdr/server.mjs";
import { findProgram } from "./programs.js";
import { until } from "./until.js";

/** The real herdr's path, if there is one on PATH. Else the tests use a stand-in. */
export const realHerdr = findProgram("herdr");
export const herdrName = realHerdr ? "the real herdr" : "the herdr stand-in";

/** A private server, and what a person could see and do there. */
export class TestHerdr extends PrivateHerdr {
  constructor(extraEnv = {}) {
    super(realHerdr ? [realHerdr] : STAND_IN, extraEnv);
  }

  /** The variables of a shell in the pane that `withShell` makes. */
  get callerEnv() {
    return {
      HERDR_ENV: "1",
      HERDR_SOCKET_PATH: this.socket,
      HERDR_WORKSPACE_ID: "w1",
      HERDR_PANE_ID: "w1:p1",
    };
  }

  async withShell() {
    await this.start();
    await this.call("workspace.create", { focus: true });
    return this;
  }

  /** Runs a program in a new tab, and gives its pane's id. */
  async runInTab(command, env = {}) {
    const { layout } = await this.call("layout.apply", { root: { type: "pane", command, env } });
    return layout.root.pane_id;
  }

  panes = async () => (await this.call("pane.list")).panes;
  workspaceIds = async () =>
    (await this.call("workspace.list")).workspaces.map(({ workspace_id }) => workspace_id);
  paneIds = async () => (await this.panes()).map((pane) => pane.pane_id);
  tabs = async () => (await this.call("tab.list")).tabs;
  pane = async (pane_id) => (await this.call("pane.get", { pane_id })).pane;
  closePane = (pane_id) => this.call("pane.close", { pane_id });
  focusedPane = async () => (await this.panes()).find((pane) => pane.focused).pane_id;
  screen = async (pane_id) => (await this.call("pane.read", { pane_id, source: "visible" })).read.text;

  /** Gives the pane's new id. */
  async moveToNewWorkspace(pane_id) {
    const { move_result } = await this.call("pane.move", { pane_id, destination: { type: "new_workspace" } });
    return move_result.pane.pane_id;
  }

  /** Waits until the tabs after the user's first hold so many panes each, and gives them. */
  untilTabsHold(...counts) {
    return until(`the tabs hold ${counts} panes`, async () => {
      const tabs = (await this.tabs()).slice(1);
      return tabs.map((tab) => tab.pane_count).join() === counts.join() && tabs;
    });
  }

  /** Waits until the sidebar lists `agent` in one of the states, and gives its pane. */
  untilSidebarShows(agent, ...states) {
    return until(`the sidebar shows ${agent} as ${states}`, async () =>
      (await this.panes()).find((pane) => pane.agent === agent && states.includes(pane.agent_status)),
    );
  }
}

export const herdrHarness = {
  start: () => new TestHerdr().withShell(),
  createProvider: (herdr) => createHerdrProvider(herdr.callerEnv, () => {}),
  closePane: (herdr, pane) => herdr.closePane(pane.id),
  kill: (herdr) => herdr.kill(),
  stop: (herdr) => herdr.stop(),
  freeze: (herdr) => herdr.freeze(),
  destroy: (herdr) => herdr.destroy(),
  focusedPane: (herdr) => herdr.focusedPane(),
  async restart(herdr) {
    await herdr.start();
    if ((await herdr.panes()).length === 0) await herdr.call("workspace.create", { focus: true });
  },
};

/** A server with a shell in it, which lasts until the end of the test. */
export function startHerdr(extraEnv = {}) {
  const herdr = new TestHerdr(extraEnv);
  onTestFinished(() => herdr.destroy());
  return herdr.withShell();
}

/** The same, with a provider and views to open in it. */
export async function startHerdrTrial() {
  const herdr = await herdrHarness.start();
  const trial = new Trial(herdrHarness, herdr);
  onTestFinished(() => trial.finish());
  return { herdr, trial };
}
