import { describe, expect, test } from "vitest";
import { paneOf, projectIn, waitsInPane } from "../../support/herdr/team.js";
import { herdrName, startHerdr } from "../../support/herdr.js";
import { lacks } from "../../support/programs.js";
import { Terminal } from "../../support/terminal.js";
import { until } from "../../support/until.js";

describe(`on ${herdrName}`, () => {
  test("a task that asks is blocked until it is answered, through an unlock and a hand-off", async () => {
    const herdr = await startHerdr();
    const project = projectIn(herdr, { tasks: { a: `paneward ask Which?; ${waitsInPane}` } });
    const run = project.run();
    await herdr.untilSidebarShows("a", "blocked");
    await project.cli(["unlock"]);
    await herdr.handOff();
    await herdr.untilSidebarShows("a", "blocked");
    await project.cli(["answer", (await project.event("question.asked")).data.id, "This"]);
    await herdr.untilSidebarShows("a", "working");
    project.open("end");
    expect((await run.done).code).toBe(0);
  });

  test("keepFailedPanes leaves a failed task's pane, labelled, until a key is pressed in it", async () => {
    const herdr = await startHerdr();
    const project = projectIn(herdr, { keepFailedPanes: true, tasks: { a: "echo boom; exit 3", b: "true" } });
    await project.run().done;
    const [, kept, ...others] = await herdr.panes();
    expect([kept, others]).toMatchObject([{ label: "a: failed", agent_status: "done" }, []]);
    expect(await herdr.screen(kept.pane_id)).toContain("boom");
    await herdr.call("pane.send_text", { pane_id: kept.pane_id, text: "\r" });
    await until("only the user's pane is left", async () => (await herdr.paneIds()).join() === "w1:p1");
  });
});

describe.skipIf(lacks("tmux"))(`Enter in the dashboard, with the run on ${herdrName}`, () => {
  async function pressEnter(herdr, watcherEnv) {
    const project = projectIn(herdr, { tasks: { a: `echo from the worker; ${waitsInPane}` } });
    project.run();
    const paneId = await paneOf(project, "a");
    const terminal = new Terminal(project, ["watch"], { env: watcherEnv });
    await terminal.shows("running");
    await terminal.press("Enter");
    return { terminal, paneId };
  }

  test("brings the task's pane to the front", async () => {
    const herdr = await startHerdr();
    const { paneId } = await pressEnter(herdr, herdr.callerEnv);
    await until("the pane has the focus", async () => (await herdr.focusedPane()) === paneId);
  });

  test("attaches instead from another herdr, where that would not be seen", async () => {
    const [herdr, other] = [await startHerdr(), await startHerdr()];
    const { terminal } = await pressEnter(herdr, other.callerEnv);
    await terminal.shows("[attached");
    expect(await herdr.focusedPane()).toBe("w1:p1");
  });
});
