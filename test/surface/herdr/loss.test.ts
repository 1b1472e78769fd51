import { describe, expect, test } from "vitest";
import { paneOf, projectIn, waitsInPane } from "../../support/herdr/team.js";
import { herdrName, startHerdr } from "../../support/herdr.js";
import { alive, attemptsOf, CLI, gate, Project } from "../../support/project.js";
import { until } from "../../support/until.js";

const REQUEUED = ["herdr:lost", "headless:succeeded"];
const FOUR = { a: waitsInPane, b: waitsInPane, c: waitsInPane, d: waitsInPane };
const allRunning = (project, tasks) => Promise.all(Object.keys(tasks).map((id) => paneOf(project, id)));

/** Runs the team, closes task a's pane, and gives the final status. */
async function closePaneOf(team) {
  const herdr = await startHerdr();
  const project = projectIn(herdr, team);
  const run = project.run();
  await herdr.closePane(await paneOf(project, "a"));
  return { project, status: (await run.done).json };
}

describe(`on ${herdrName}`, () => {
  test("a closed pane's task finishes headless with a note, while the other pane carries on", async () => {
    const herdr = await startHerdr();
    const a = `${waitsInPane}; test -s "$PANEWARD_RESUME_NOTE"`;
    const project = projectIn(herdr, { tasks: { a, b: waitsInPane, c: { run: "true", needs: ["a"] } } });
    const run = project.run();
    await paneOf(project, "b");
    await herdr.closePane(await paneOf(project, "a"));
    await project.event("worker.completed", { taskId: "c" });
    project.open("end");
    const { json } = await run.done;
    expect(attemptsOf(json)).toEqual({ a: REQUEUED, b: ["herdr:succeeded"], c: ["headless:succeeded"] });
    expect(json.surface.lockout).toMatchObject({ cause: "degrade", counts: { pane: 1, mux: 0 } });
    expect(project.events("surface.degraded")).toMatchObject([{ data: { cause: "pane-closed" } }]);
    expect(await herdr.paneIds()).toEqual(["w1:p1"]);
  });

  test("a worker that reports inside the window is complete, though herdr ends a closed pane sooner", async () => {
    const a = `trap 'sleep 1; paneward done' HUP; ${waitsInPane}`;
    const { status } = await closePaneOf({ classifyWindow: "30s", tasks: { a } });
    expect(attemptsOf(status)).toEqual({ a: ["herdr:succeeded"] });
    expect(status.surface.lockout).toBeNull();
  });

  test.each([
    { worker: "exits 0 on SIGHUP", trap: "trap 'exit 0' HUP" },
    { worker: "outlasts the window", trap: "trap '' HUP TERM" },
  ])("a worker that $worker is gone before its task is run again", async ({ trap }) => {
    const a = `[ -e a.pid ] && kill -0 $(cat a.pid) && exit 9; ${trap}; ${waitsInPane}`;
    const { status } = await closePaneOf({ classifyWindow: "200ms", tasks: { a } });
    expect(attemptsOf(status)).toEqual({ a: REQUEUED });
  });

  test.each(["kill", "stop"])(
    "a run started in a pane of the server outlives its %s, as one loss",
    async (end) => {
      const herdr = await startHerdr();
      const project = new Project({ tasks: FOUR });
      const run = [process.execPath, CLI, "run", "--run-id", "r1"];
      await herdr.runInTab(["sh", "-c", 'cd "$0" && exec "$@"', project.dir, ...run]);
      await allRunning(project, FOUR);
      await herdr[end]();
      await project.event("run.finished");
      const status = await project.status();
      expect(Object.values(attemptsOf(status))).toEqual(Array(4).fill(REQUEUED));
      expect(status.surface.lockout.counts).toEqual({ pane: 0, mux: 1 });
      await until("no process outlives the run", () => project.processes().length === 0);
    },
  );

  test("a pane that is closed after a hand-off is no death of the server", async () => {
    const herdr = await startHerdr();
    const project = projectIn(herdr, { tasks: { a: waitsInPane } });
    const run = project.run();
    const paneId = await paneOf(project, "a");
    await herdr.handOff();
    await herdr.untilSidebarShows("a", "working");
    await herdr.closePane(paneId);
    expect(attemptsOf((await run.done).json)).toEqual({ a: REQUEUED });
    expect(project.events("surface.degraded")).toMatchObject([{ data: { cause: "pane-closed" } }]);
  });

  test("panes from before and after a hand-off are one loss when the server dies", async () => {
    const herdr = await startHerdr();
    const late = { run: waitsInPane, needs: ["first"] };
    const project = projectIn(herdr, {
      tasks: { a: waitsInPane, first: { run: gate("go"), visible: false }, late },
    });
    const run = project.run();
    await paneOf(project, "a");
    await herdr.handOff();
    project.open("go");
    await paneOf(project, "late");
    await herdr.kill();
    const { json } = await run.done;
    expect(attemptsOf(json)).toMatchObject({ a: REQUEUED, late: REQUEUED });
    expect(json.surface.lockout.counts).toEqual({ pane: 0, mux: 1 });
  });

  test("with continue a worker outlives the server, and after a restart unlock gives it a new pane", async () => {
    const herdr = await startHerdr();
    const a = `echo started >> starts; echo still here; ${waitsInPane}`;
    const project = projectIn(herdr, { onSurfaceLoss: "continue", tasks: { a } });
    const run = project.run();
    const restoredId = await paneOf(project, "a");
    await herdr.stop();
    await project.event("surface.locked_out");
    await herdr.start();
    expect(alive(Number(project.read("a.pid")))).toBe(true);

    expect((await project.cli(["unlock"])).code).toBe(0);
    const { pane_id } = await herdr.untilSidebarShows("a", "working");
    await until("the new pane shows the screen", async () =>
      (await herdr.screen(pane_id)).includes("still here"),
    );
    project.open("end");
    expect((await run.done).json.tasks[0]).toMatchObject({ status: "succeeded", attempts: [{ attempt: 1 }] });
    expect(project.read("starts")).toBe("started\n");
    expect(await herdr.paneIds()).toEqual(["w1:p1", restoredId]);
  });

  test("after a crash, a resumed run spares the user's pane that has its pane's id", async () => {
    const herdr = await startHerdr();
    // Saves the layout, with the user's shell alone in it.
    await herdr.stop();
    await herdr.start();
    const project = projectIn(herdr, { tasks: { a: waitsInPane } });
    await project.run(["--detach"]).done;
    const paneId = await paneOf(project, "a");
    process.kill((await project.status()).runnerPid, "SIGKILL");
    await herdr.kill();
    await herdr.start();
    // The server may have saved the run's tab after all, and then a restored shell has the id.
    if (!(await herdr.paneIds()).includes(paneId))
      expect(await herdr.runInTab(["sleep", "600"])).toBe(paneId);

    const { json } = await project.cli(["resume", "--json"]);
    expect(attemptsOf(json)).toEqual({ a: REQUEUED });
    expect(json.surface.lockout.counts).toEqual({ pane: 0, mux: 1 });
    expect(await herdr.paneIds()).toEqual(["w1:p1", paneId]);
  });
});
