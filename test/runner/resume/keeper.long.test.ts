import { spawn } from "node:child_process";
import { describe, expect, onTestFinished, test } from "vitest";
import { lacks } from "../../support/programs.js";
import { alive, attemptsOf, gate, kill, Project } from "../../support/project.js";
import { reboot } from "../../support/reboot.js";
import { firstAttemptWaits, STUBBORN_KIDS, survivorsIn } from "../../support/scripts.js";
import { Tmux } from "../../support/tmux.js";

test("when the keeper dies, what is left of a worker is ended before its task runs again with a note", async () => {
  const script = `if [ $PANEWARD_ATTEMPT = 1 ]; then\n${STUBBORN_KIDS}\nfi; ${firstAttemptWaits("a")}; ${survivorsIn("kids a.up")} > survivors; cp "$PANEWARD_RESUME_NOTE" note`;
  const project = new Project({
    tasks: { a: script, once: { run: firstAttemptWaits("once"), rerun: false } },
  });
  const run = project.run();
  await Promise.all([project.written("a.up"), project.written("once.up")]);
  await kill((await project.status()).keeperPid);
  const { code, json } = await run.done;
  expect(attemptsOf(json)).toEqual({ a: ["headless:lost", "headless:succeeded"], once: ["headless:lost"] });
  expect([code, json.tasks[1].status, project.read("survivors"), project.processes()]).toEqual([
    2,
    "needs_attention",
    "",
    [],
  ]);
  expect(project.read("note")).toContain("keeper");
  expect(attemptsOf((await project.cli(["retry", "once", "--json"])).json).once).toEqual([
    "headless:lost",
    "headless:succeeded",
  ]);
});

test("a task that loses its keeper again and again needs attention", async () => {
  const project = new Project({ tasks: { a: "sleep 1000" } });
  const run = project.run();
  for (const nth of [1, 2, 3, 4]) {
    await project.event("worker.started", {}, { nth });
    await kill(project.events("keeper.started").at(-1).data.pid);
  }
  const { json } = await run.done;
  expect([json.tasks[0].error.code, json.tasks[0].attempts.length]).toEqual(["lost_repeatedly", 4]);
});

test("with neither runner nor keeper, `cancel` still ends a worker's whole tree", async () => {
  const project = new Project({ tasks: { a: `${STUBBORN_KIDS}\n${firstAttemptWaits("a")}` } });
  await project.run(["--detach"]).done;
  await project.written("a.up");
  await project.event("worker.started");
  const { runnerPid, keeperPid } = await project.status();
  for (const pid of [runnerPid, keeperPid]) await kill(pid);
  expect((await project.cli(["cancel", "--json"])).json.status).toBe("cancelled");
  expect(project.read("kids").trim().split("\n").map(Number).map(alive)).toEqual([false, false, false]);
  expect(project.processes()).toEqual([]);
});

test("after a reboot, finished work stays finished, the rest runs again, and missing variables are named", async () => {
  const project = new Project({
    tasks: {
      first: "echo x >> firsts",
      second: { run: `${firstAttemptWaits("second")}; cp "$PANEWARD_RESUME_NOTE" note`, needs: ["first"] },
    },
  });
  await project.run(["--detach"], { env: { ONLY_THEN: "1" } }).done;
  await project.written("second.up");
  await reboot(project);
  const { code, stderr } = await project.cli(["resume"]);
  expect([code, project.read("firsts")]).toEqual([0, "x\n"]);
  expect(stderr).toContain("ONLY_THEN");
  expect(project.read("note")).toContain("machine restarted");
});

test("a process that has a dead worker's pid is never signalled", async () => {
  const project = new Project({ tasks: { a: firstAttemptWaits("a") } });
  await project.run(["--detach"]).done;
  await project.written("a.up");
  await project.status();
  const stranger = spawn("sleep", ["1000"], { detached: true, stdio: "ignore" });
  onTestFinished(() => void stranger.kill("SIGKILL"));
  await reboot(project, (text) => text.replace(/"pid":\d+/g, `"pid":${stranger.pid}`));
  expect([(await project.cli(["resume"])).code, alive(stranger.pid)]).toEqual([0, true]);
});

describe.skipIf(lacks("tmux"))("in tmux", () => {
  test("a keeper's death is no lost pane: the task gets a pane again", async () => {
    const tmux = new Tmux();
    const project = new Project({ tasks: { a: firstAttemptWaits("a") } }, { env: tmux.env });
    const run = project.run();
    await project.written("a.up");
    await kill((await project.status()).keeperPid);
    const { json } = await run.done;
    expect([attemptsOf(json).a, json.surface.lockout, tmux.panes()]).toEqual([
      ["tmux:lost", "tmux:succeeded"],
      null,
      [tmux.userPane],
    ]);
  });

  test("with `continue`, the same process outlives the server, and gets a pane on the next one after `unlock`", async () => {
    const tmux = new Tmux();
    const script = `trap 'echo hup > signalled' HUP; echo before; echo $$ > up; ${gate("on")}; echo between; paneward note alive; read line; echo "after $line $$"`;
    const project = new Project({ onSurfaceLoss: "continue", tasks: { a: script } }, { env: tmux.env });
    const run = project.run();
    const pid = await project.written("up");
    await kill(tmux.pid);
    await project.event("surface.locked_out");
    project.open("on");
    await project.event("worker.noted");
    expect(await project.status()).toMatchObject({
      surface: { lockout: { counts: { mux: 1 } } },
      tasks: [{ attempts: [{ surface: "headless", pid: Number(pid) }] }],
    });

    tmux.start();
    await project.cli(["unlock"], { env: tmux.env });
    const { paneId } = (await project.event("surface.spawned", {}, { nth: 2 })).data;
    await tmux.shows(paneId, /before\nbetween/);
    tmux.keys(paneId, "typed", "Enter");
    expect(attemptsOf((await run.done).json).a).toEqual(["tmux:succeeded"]);
    expect((await project.cli(["logs", "a"])).stdout).toBe(
      `before\r\nbetween\r\ntyped\r\nafter typed ${pid}\r\n`,
    );
    expect(project.read("signalled")).toBe("");
  });
});
