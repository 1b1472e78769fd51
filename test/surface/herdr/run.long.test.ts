import { describe, expect, test } from "vitest";
import { quoteCommand } from "../../../src/core/quote.js";
import { paneOf, projectIn, waitsInPane } from "../../support/herdr/team.js";
import { herdrName, startHerdr } from "../../support/herdr.js";
import { lacks } from "../../support/programs.js";
import { attemptsOf, CLI, gate, kill, Project } from "../../support/project.js";
import { Tmux } from "../../support/tmux.js";
import { until } from "../../support/until.js";

describe(`a run on ${herdrName}`, () => {
  test("shows its tasks in one tab and the sidebar, takes keys, and leaves nothing behind", async () => {
    const herdr = await startHerdr({ STALE: "server's" });
    const project = projectIn(herdr, {
      tasks: {
        ask: "env > env; echo $$ > ask.pid; echo Name?; read name; echo $name > name",
        wait: waitsInPane,
      },
    });
    const run = project.run();
    const paneId = await paneOf(project, "ask");
    expect(await herdr.untilTabsHold(2)).toMatchObject([{ label: "paneward r1", focused: false }]);
    await herdr.untilSidebarShows("ask", "working");
    await until("the pane shows the question", async () => (await herdr.screen(paneId)).includes("Name?"));
    await herdr.call("pane.send_text", { pane_id: paneId, text: "Ada\r" });
    expect(await project.written("name")).toBe("Ada");
    expect((await herdr.untilSidebarShows("ask", "done")).label).toBe("ask: succeeded");

    project.open("end");
    expect(attemptsOf((await run.done).json)).toEqual({
      ask: ["herdr:succeeded"],
      wait: ["herdr:succeeded"],
    });
    expect(project.read("env")).toContain("PANEWARD_SURFACE=herdr");
    expect(project.read("env")).not.toMatch(/^(HERDR_|STALE)/m);
    expect(await herdr.paneIds()).toEqual(["w1:p1"]);
    await until("no process outlives the run", () => project.processes().length === 0);
  });

  test("fails a task that exits 7 in its pane, and locks nothing out", async () => {
    const project = projectIn(await startHerdr(), { tasks: { a: "exit 7" } });
    const { code, json } = await project.run().done;
    expect([code, json.surface.lockout]).toEqual([1, null]);
    expect(json.tasks[0].attempts).toMatchObject([{ surface: "herdr", outcome: "failed", exitCode: 7 }]);
  });

  test("closes its panes when it is cancelled", async () => {
    const herdr = await startHerdr();
    const project = projectIn(herdr, { tasks: { a: waitsInPane, b: waitsInPane } });
    const run = project.run();
    await Promise.all([paneOf(project, "a"), paneOf(project, "b")]);
    await project.cli(["cancel"]);
    expect((await run.done).json).toMatchObject({ status: "cancelled", surface: { lockout: null } });
    expect(await herdr.paneIds()).toEqual(["w1:p1"]);
  });

  test("loses nothing to a move and a hand-off, and closes those panes too", async () => {
    const herdr = await startHerdr();
    const project = projectIn(herdr, {
      tasks: {
        a: waitsInPane,
        b: waitsInPane,
        c: { run: "true", needs: ["a"] },
        d: { run: "true", needs: ["b"] },
      },
    });
    const run = project.run();
    const paneId = await paneOf(project, "a");
    await herdr.untilTabsHold(2);
    await herdr.moveToNewWorkspace(paneId);
    await herdr.handOff();
    expect(await herdr.untilSidebarShows("a", "working")).toMatchObject({ workspace_id: "w2" });
    await herdr.untilSidebarShows("b", "working");
    project.open("end");
    const { json } = await run.done;
    expect(Object.values(attemptsOf(json))).toEqual(Array(4).fill(["herdr:succeeded"]));
    await until("only the user's pane is left", async () => (await herdr.paneIds()).join() === "w1:p1");
  });

  test("is resumed with its workers and their moved panes, after a hand-off that no runner saw", async () => {
    const herdr = await startHerdr();
    const project = projectIn(herdr, { tasks: { a: waitsInPane } });
    await project.run(["--detach"]).done;
    await herdr.moveToNewWorkspace(await paneOf(project, "a"));
    await kill((await project.status()).runnerPid);
    await herdr.handOff();

    // From a shell outside herdr.
    const resumed = project.start(["resume", "--json"], { env: { HERDR_ENV: "", HERDR_SOCKET_PATH: "" } });
    await herdr.untilSidebarShows("a", "working");
    project.open("end");
    expect(attemptsOf((await resumed.done).json)).toEqual({ a: ["herdr:succeeded"] });
    await until("only the user's pane is left", async () => (await herdr.paneIds()).join() === "w1:p1");
  });

  test("opens on the usual socket from outside, and says how to attach", async () => {
    const herdr = await startHerdr();
    const project = new Project({ tasks: { a: waitsInPane } }, { env: { HOME: herdr.home } });
    const run = project.start(["run", "--run-id", "r1", "--surface", "herdr"]);
    await paneOf(project, "a");
    project.open("end");
    expect((await run.done).code).toBe(0);
    expect(project.events("surface.spawned")[0].data.pane.attachCommand).toBe("herdr");
    expect(run.output()).toMatch(/: +herdr$/m);
  });

  test.each([
    { server: "is dead", harm: (herdr) => herdr.kill(), reason: "No herdr server answers" },
    { server: "hangs", harm: (herdr) => herdr.freeze(), reason: "herdr" },
  ])("records a fall-back to headless when the server $server", async ({ harm, reason }) => {
    const herdr = await startHerdr();
    const project = projectIn(herdr, { tasks: { a: "true", b: "true", c: "true" } });
    await harm(herdr);
    const { json } = await project.run().done;
    expect(Object.values(attemptsOf(json))).toEqual(Array(3).fill(["headless:succeeded"]));
    expect(json.surface.lockout.cause).toBe("spawn-fail");
    expect(project.events("surface.spawn_failed")[0].data.reason).toContain(reason);
  });

  test("ends, with all its output, though the server hangs in the middle", async () => {
    const herdr = await startHerdr();
    const project = projectIn(herdr, { tasks: { a: `echo $$ > a.pid; ${gate("go")}; seq 300000` } });
    const run = project.run();
    await paneOf(project, "a");
    herdr.freeze();
    project.open("go");
    expect(attemptsOf((await run.done).json)).toEqual({ a: ["herdr:succeeded"] });
    expect((await project.cli(["logs", "a"])).stdout.trim().split("\n")).toHaveLength(300_000);
    herdr.thaw();
    await until("only the user's pane is left", async () => (await herdr.paneIds()).join() === "w1:p1");
  });
});

describe.skipIf(lacks("tmux"))(`with tmux and ${herdrName} nested, a run uses the inner one`, () => {
  const team = { tasks: { a: "env > env" } };
  const runIn = (project) =>
    `cd ${quoteCommand([project.dir])}; ${quoteCommand([process.execPath, CLI, "run", "--run-id", "r1"])}`;

  async function expectSurface(project, surface) {
    await project.event("run.finished");
    expect(attemptsOf(await project.status())).toEqual({ a: [`${surface}:succeeded`] });
    expect(project.read("env")).not.toMatch(/^(HERDR_|TMUX=|TMUX_PANE=)/m);
  }

  test.each([{ handOff: false }, { handOff: true }])(
    "herdr in tmux (hand-off: $handOff)",
    async ({ handOff }) => {
      const herdr = await startHerdr();
      await herdr.stop();
      new Tmux().window([herdr.launcher, "server"], { env: herdr.env });
      await herdr.ready();
      if (handOff) await herdr.handOff();
      const project = new Project(team);
      await herdr.call("pane.send_text", {
        pane_id: "w1:p1",
        text: `test "$TMUX" && { ${runIn(project)}; }\r`,
      });
      await expectSurface(project, "herdr");
    },
  );

  test("tmux in herdr", async () => {
    const herdr = await startHerdr();
    const project = new Project(team);
    const script = `test "$HERDR_ENV" && { ${runIn(project)}; }`;
    // The server ends with its only pane.
    const tmux = ["tmux", "-S", `${herdr.home}/tmux`, "-f", "/dev/null", "new-session", "sh", "-c", script];
    await herdr.runInTab(tmux);
    await expectSurface(project, "tmux");
  });
});
