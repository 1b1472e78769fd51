import { describe, expect, test } from "vitest";
import { paneOf, projectIn, waitsInPane } from "../support/herdr/team.js";
import { startHerdr } from "../support/herdr.js";
import { lacks } from "../support/programs.js";
import { gate } from "../support/project.js";
import { Tmux } from "../support/tmux.js";
import { until } from "../support/until.js";
import { format, Stage } from "./stage.js";

describe.skipIf(lacks("tmux"))("the pane of a task that has ended", () => {
  const twoTasks = (first) =>
    new Stage({
      concurrency: 1,
      maxPanes: 1,
      tasks: { a: first, b: `echo up; read word; echo "$word" > heard` },
    });

  async function expectKeysToStay(stage, first) {
    const { tmux, project } = stage;
    const second = await stage.pane("b");
    await tmux.shows(second, "up");
    tmux.keys(first, "meant for a", "Enter");
    tmux.keys(second, "meant for b", "Enter");
    expect(await project.written("heard")).toBe("meant for b");
  }

  test("is not handed over while it is in focus", async () => {
    const stage = twoTasks(gate("a"));
    const { tmux, project } = stage;
    const first = await stage.pane();
    new Tmux().window(["env", "-u", "TMUX", "tmux", "-S", tmux.socket, "attach"]);
    tmux.call("select-window", "-t", first);
    await until("a person is looking", () => format(tmux, first, "#{window_active_clients}") === "1");
    project.open("a");
    await expectKeysToStay(stage, first);
  });

  test("is not handed over just after someone has typed in it", async () => {
    const stage = twoTasks("echo asking; read answer");
    const first = await stage.pane();
    await stage.tmux.shows(first, "asking");
    stage.tmux.keys(first, "yes", "Enter");
    await expectKeysToStay(stage, first);
  });
});

test("the pane of a task that has ended is not handed over while it has herdr's focus", async () => {
  const herdr = await startHerdr();
  const project = projectIn(herdr, { concurrency: 1, tasks: { a: waitsInPane, b: "true", c: "true" } });
  const { done } = project.run();
  await herdr.call("pane.focus", { pane_id: await paneOf(project, "a") });
  project.open("end");
  const [a, b, c] = (await done).json.tasks.map(({ attempts }) => attempts[0].paneId);
  expect([a === b, b === c]).toEqual([false, true]);
});

describe.skipIf(lacks("tmux"))("Ctrl-Z", () => {
  const suspending = (signal) => `
    process.stdin.setRawMode(true).on("data", () => process.kill(0, "${signal}"));
    process.on("SIGCONT", () => { console.log("continued"); process.exit(); });
    console.log("up");`;

  test.each([
    ["SIGSTOP", "\x1a", {}],
    ["SIGTSTP", "\x1b[122;5u", {}],
    ["SIGTSTP", "\x1a", { keepChildren: true }],
  ])("is undone for a program that sends itself %s on %j with %j", async (signal, key, keys) => {
    const stage = new Stage(
      { tasks: { a: { run: ["node", "ui.cjs"], ...keys } } },
      { files: { "ui.cjs": suspending(signal) } },
    );
    const pane = await stage.pane();
    await stage.tmux.shows(pane, "up");
    stage.tmux.keys(pane, "-l", key);
    expect((await stage.run.done).json.tasks[0].status).toBe("succeeded");
    expect(stage.project.read(".paneward/runs/r1/tasks/a/1.log")).toContain("continued");
  });

  test.each(["exit 143", "kill -9 $$"])(
    "does not hide the code of a later `%s` with keepChildren",
    async (end) => {
      const stage = new Stage({
        tasks: {
          a: { run: `trap 'echo back' CONT; echo up; until read _; do :; done; ${end}`, keepChildren: true },
        },
      });
      const pane = await stage.pane();
      await stage.tmux.shows(pane, "up");
      stage.tmux.keys(pane, "C-z");
      await stage.tmux.shows(pane, "back");
      stage.tmux.keys(pane, "Enter");
      expect((await stage.project.event("worker.completed")).data.exitCode).toBe(
        end === "exit 143" ? 143 : 137,
      );
    },
  );
});

describe.skipIf(lacks("tmux") || lacks("less") || lacks("vim") || process.platform !== "linux")(
  "a command",
  () => {
    test("that waits for keys is waiting until it has them, and one that works is not", async () => {
      const readline = `const r = require("readline").createInterface(process.stdin, process.stdout)`;
      const waiters = {
        sh: ["printf 'Name? '; read name </dev/tty", "Enter"],
        less: ["seq 1000 | less", "q"],
        node: [`node -e '${readline}; r.question("Name? ", () => r.close())'`, "Enter"],
        perl: [`perl -e 'print "Name?\\n"; select($bits = "\\1", undef, undef, undef)'`, "Enter"],
        vim: ["vim -u NONE -N -i NONE -n -c 'set updatetime=10'", "ZQ"],
      };
      const workers = {
        sleeper: "echo working; sleep 1000",
        piped: "sleep 1000 | cat",
        server: `node -e '${readline}; require("net").createServer().listen("socket")'`,
      };
      const thenWork = Object.entries(waiters).map(([id, [run]]) => [id, `${run}; sleep 1000`]);
      const stage = new Stage({
        concurrency: 8,
        maxPanes: 8,
        tasks: { ...workers, ...Object.fromEntries(thenWork) },
      });
      const { tmux, project } = stage;
      for (const taskId of Object.keys(waiters)) await project.event("worker.blocked", { taskId });
      const { tasks } = await project.status();
      expect(tasks.map(({ id, status, waiting }) => [id, status, waiting?.on, waiting?.message])).toEqual([
        ...Object.keys(workers).map((id) => [id, "running", undefined, undefined]),
        ...Object.keys(waiters).map((id) => [id, "waiting", "keys", `${id} is waiting for keys.`]),
      ]);
      expect(tasks.at(-1).waiting).toMatchObject({
        needsPerson: true,
        remedy: expect.stringContaining("attach"),
      });

      for (const [taskId, [, key]] of Object.entries(waiters)) tmux.keys(await stage.pane(taskId), key);
      for (const taskId of Object.keys(waiters))
        await project.event("worker.blocked", { taskId }, { nth: 2 });
      expect(new Set((await project.status()).tasks.map(({ status }) => status))).toEqual(
        new Set(["running"]),
      );
      expect(Object.keys(workers).flatMap((taskId) => project.events("worker.blocked", { taskId }))).toEqual(
        [],
      );
    });
  },
);
