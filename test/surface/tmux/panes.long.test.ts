import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { systemTable } from "../../../src/os/identity.js";
import { findProgram, lacks } from "../../support/programs.js";
import { alive, attemptsOf, gate, kill, Project } from "../../support/project.js";
import { firstAttemptWaits } from "../../support/scripts.js";
import { Tmux } from "../../support/tmux.js";
import { until } from "../../support/until.js";

const paneOf = async (project, taskId) => (await project.event("surface.spawned", { taskId })).data.paneId;
const waitingTasks = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`t${index}`, "read line || exec sleep 1000"]),
  );

describe.skipIf(lacks("tmux"))("panes", () => {
  test("are tiled in a window of the run's own, titled, without focus or a changed option, and the seventh task is headless", async () => {
    const tmux = new Tmux();
    const options = () =>
      ["-g", "-gw", "-s", "-w"].map((scope) => tmux.call("show-options", scope, "-t", tmux.userPane));
    const before = options();
    const project = new Project({ concurrency: 7, tasks: waitingTasks(7) }, { env: tmux.env });
    const run = project.run();
    await project.event("worker.started", {}, { nth: 7 });

    const rows = tmux.panes("#{session_name} #{window_name} #{window_active} #{pane_title}").slice(1).sort();
    expect(rows).toEqual([0, 1, 2, 3, 4, 5].map((index) => `user paneward-r1 0 t${index}: running`));
    const widths = tmux.panes("#{pane_width}").slice(1).map(Number);
    expect(Math.max(...widths) - Math.min(...widths)).toBeLessThan(3);
    expect((await project.task("t6")).attempts).toMatchObject([
      { surface: "headless", headlessReason: expect.stringContaining("maxPanes") },
    ]);
    expect(options()).toEqual(before);

    tmux.keys(await paneOf(project, "t0"), "Enter");
    await until("the title follows", () => tmux.panes("#{pane_title}").includes("t0: succeeded"));
    await project.cli(["cancel"]);
    await run.done;
    expect(tmux.panes()).toEqual([tmux.userPane]);
  });

  test("are terminals: colour, typing, resizing, full-screen drawing and Ctrl-C", async () => {
    const script = [
      "printf '\\033[31mred\\033[0m\\n'; read name; echo \"hello $name\"",
      "trap 'echo size $(stty size)' WINCH; echo watching; until read next; do :; done",
      "stty -opost; printf '\\033[?1049h\\033[5;10Hab\\ncd'; sleep 1000",
    ].join("\n");
    const tmux = new Tmux();
    const project = new Project(
      { tasks: { ui: { run: script, retries: 3 }, after: gate("end") }, layout: "windows" },
      { env: tmux.env },
    );
    const run = project.run();
    const pane = await paneOf(project, "ui");
    await tmux.shows(pane, "red");
    expect(tmux.screen(pane, "-e")).toContain("\x1b[31mred");
    tmux.keys(pane, "wörld", "Enter");
    await tmux.shows(pane, /hello wörld\nwatching/);
    tmux.call("resize-window", "-t", pane, "-x", "100", "-y", "31");
    await tmux.shows(pane, /size 3[01] 100/);
    tmux.keys(pane, "Enter");
    // A bare line feed moves down without going back to the margin.
    await tmux.shows(pane, /^ {9}ab\n {11}cd$/m);
    tmux.keys(pane, "C-c");
    await tmux.shows(pane, "[failed");
    expect(tmux.call("display", "-p", "-t", pane, "#{alternate_on}")).toBe("0");
    project.open("end");
    expect((await run.done).json.tasks[0]).toMatchObject({
      status: "failed",
      error: { code: "interrupted" },
      attempts: [{ attempt: 1 }],
    });
  });

  test("are reused, a failed task's last", async () => {
    const tmux = new Tmux();
    const project = new Project(
      { concurrency: 1, maxPanes: 2, tasks: { bad: "false", good: "true", third: "true" } },
      { env: tmux.env },
    );
    const panes = (await project.run().done).json.tasks.map(({ attempts }) => attempts[0].paneId);
    expect(panes).toEqual([panes[0], panes[1], panes[1]]);
    expect(panes[0]).not.toBe(panes[1]);

    const tight = new Project(
      { concurrency: 1, maxPanes: 1, tasks: { bad: "false", next: "true" } },
      { env: tmux.env },
    );
    const [bad, next] = (await tight.run().done).json.tasks.map(({ attempts }) => attempts[0].paneId);
    expect(next).toBe(bad);
  });

  test("spread over further windows when 30 do not fit in 80x24", async () => {
    const tmux = new Tmux({ size: [80, 24] });
    const project = new Project(
      { concurrency: 30, maxPanes: 30, tasks: waitingTasks(30) },
      { env: tmux.env },
    );
    project.run();
    await project.event("worker.started", {}, { nth: 30 });
    expect(project.events("worker.started", { surface: "tmux" })).toHaveLength(30);
    expect(new Set(tmux.panes("#{window_id}")).size).toBe(6);
  });

  test("leave a zoomed window zoomed", async () => {
    const tmux = new Tmux();
    const project = new Project(
      {
        tasks: {
          ...waitingTasks(2),
          hold: { run: gate("on"), visible: false },
          late: { run: "read x", needs: ["hold"] },
        },
      },
      { env: tmux.env },
    );
    project.run();
    await paneOf(project, "t1");
    const zoomed = await paneOf(project, "t0");
    tmux.call("resize-pane", "-Z", "-t", zoomed);
    project.open("on");
    await paneOf(project, "late");
    expect(tmux.call("display", "-p", "-t", zoomed, "#{window_zoomed_flag}")).toBe("1");
  });

  test("from outside tmux are in a detached session on the usual server, despite destroy-unattached", async () => {
    const project = new Project(
      { tasks: { a: `echo in $PANEWARD_SURFACE; ${gate("a")}` } },
      { env: { MY_SECRET: "hunter2hunter2" } },
    );
    project.write("../home/.tmux.conf", "set -g destroy-unattached on\n");
    // TMUX_TMPDIR makes the usual server a private one.
    const tmux = (...args) => execFileSync("tmux", args, { env: project.env, encoding: "utf8" });
    const run = project.start(["run", "--surface", "tmux", "--run-id", "r1"]);
    const { pane } = (await project.event("surface.spawned")).data;
    const server = Number.parseInt(pane.server, 10);
    onTestFinished(() => alive(server) && kill(server));
    await until("the way to attach is told", () => /tmux .*attach -t paneward-r1/.test(run.output()));
    await until("the pane shows the task", () =>
      tmux("capture-pane", "-p", "-t", "paneward-r1").includes("in tmux"),
    );
    expect(tmux("show-environment", "-g")).not.toContain("hunter2");
    project.open("a");
    expect((await run.done).code).toBe(0);
    await until("the server has nothing left to serve", () => !alive(server));
  });

  test("that cannot be opened three times in a row lock the surface out, and a success resets the count", async () => {
    const tmux = new Tmux();
    const tasks = {
      a: "true",
      b: "rm broken",
      c: "touch broken; false",
      d: "true",
      e: "true",
      f: "true",
      g: "true",
    };
    const project = new Project({ concurrency: 1, tasks }, { env: tmux.env });
    project.write("broken", "");
    project.write(
      "bin/tmux",
      `#!/bin/sh\n[ -e '${project.path("broken")}' ] && { echo no luck >&2; exit 1; }\nexec ${findProgram("tmux")} "$@"\n`,
      { mode: 0o755 },
    );
    const { json, stderr } = await project.run([], {
      env: { PATH: `${project.path("bin")}:${process.env.PATH}` },
    }).done;
    expect(json.tasks.map(({ attempts }) => attempts[0].surface)).toEqual([
      "headless",
      "headless",
      "tmux",
      "headless",
      "headless",
      "headless",
      "headless",
    ]);
    expect(project.events("surface.spawn_failed").map(({ taskId }) => taskId)).toEqual([
      "a",
      "b",
      "d",
      "e",
      "f",
    ]);
    expect([json.surface.lockout.cause, stderr]).toEqual(["spawn-fail", expect.stringContaining("no luck")]);
  });

  test("with ids that a restarted server gave to somebody else are left alone", async () => {
    const tmux = new Tmux();
    const project = new Project(
      { tasks: { a: `trap '' HUP; ${firstAttemptWaits("a")}` }, classifyWindow: "1h" },
      { env: tmux.env },
    );
    const run = project.run();
    await project.written("a.up");
    const { runnerPid } = await project.status();
    process.kill(runnerPid, "SIGSTOP");
    await kill(tmux.pid);
    tmux.start();
    const theirs = tmux.window(["sleep", "1000"]);
    expect(theirs).toBe(await paneOf(project, "a"));
    await project.event("surface.hung_up");
    process.kill(runnerPid, "SIGCONT");
    project.open("a");
    expect((await run.done).json.surface.lockout.counts).toEqual({ pane: 0, mux: 1 });
    expect(tmux.panes()).toContain(theirs);
    expect(tmux.panes("#{pane_title}").join()).not.toContain("a:");
  });
});

describe.skipIf(lacks("tmux"))("a user's set-up", () => {
  const shells = { fish: () => findProgram("fish"), "a slow one": (project) => project.path("slow") };
  test.skipIf(lacks("fish")).each(Object.keys(shells))(
    "with %s as the login shell changes nothing",
    async (shell) => {
      const project = new Project({ tasks: { a: 'x=1; [ "$x" = 1 ]' } });
      project.write("slow", "#!/bin/sh\nsleep 1000\n", { mode: 0o755 });
      const tmux = new Tmux({
        config: `set -g default-shell '${shells[shell](project)}'\nset -g remain-on-exit on\nset -g base-index 1\n`,
      });
      expect(attemptsOf((await project.run([], { env: tmux.env }).done).json)).toEqual({
        a: ["tmux:succeeded"],
      });
      expect(tmux.panes()).toEqual([tmux.userPane]);
    },
  );

  test("with a stale server gives workers the caller's environment, and puts no secret on show", async () => {
    const tmux = new Tmux({ env: { STALE: "yes", FRESH: "old", NODE_OPTIONS: "--require /no/such/file" } });
    const team = {
      env: { TEAM_KEY: "team-s3cret" },
      tasks: {
        a: `echo "$STALE,$FRESH,$TMUX" > seen; echo $PANEWARD_TOKEN > token; ${firstAttemptWaits("a")}`,
      },
    };
    const project = new Project(team, { env: { ...tmux.env, FRESH: "new", API_KEY: "caller-s3cret" } });
    const run = project.run();
    await project.written("a.up");
    expect(project.read("seen")).toBe(",new,\n");
    const secret = new RegExp(`s3cret|${project.read("token").trim()}`);
    const table = systemTable();
    expect([...project.processes(), tmux.pid].flatMap((pid) => table.argv(pid)).join(" ")).not.toMatch(
      secret,
    );
    tmux.call("kill-server");
    await run.done;
    const files = readdirSync(project.runDir()).filter((name) => /\.(jsonl|log)$|manifest/.test(name));
    expect(files.map((name) => readFileSync(`${project.runDir()}/${name}`, "utf8")).join()).not.toMatch(
      secret,
    );
  });

  test("with odd names, a very long path and no UTF-8 locale keeps text as text", async () => {
    const id = `é 'q' "d" #(touch $HOME;) #[fg=red] #{pid} $x;`;
    const tmux = new Tmux({ env: { LANG: "C" } });
    const folder = `a b'c";#(touch pwned) é:${"/long-folder-name".repeat(10)}`;
    const project = new Project(
      { layout: "windows", tasks: { [id]: `paneward note ok; pwd > where; ${gate("on")}` } },
      { env: { ...tmux.env, LANG: "C" }, folder },
    );
    const run = project.run();
    expect(await project.written("where")).toBe(project.dir);
    expect(tmux.panes("#{pane_title}")[1]).toBe(`${id}: running`);
    expect(tmux.panes("#{window_name}")[1].replaceAll("\\$", "$")).toBe(`${id}: running`);
    project.open("on");
    expect((await run.done).json.tasks[0]).toMatchObject({ id, status: "succeeded", note: "ok" });
    expect(existsSync(project.path("pwned"))).toBe(false);
  });
});
