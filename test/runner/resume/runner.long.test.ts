import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { lacks } from "../../support/programs.js";
import { alive, attemptsOf, gate, kill, Project } from "../../support/project.js";
import { firstAttemptWaits } from "../../support/scripts.js";
import { Tmux } from "../../support/tmux.js";
import { until } from "../../support/until.js";

async function interrupted(project, workers, options = {}) {
  await project.run(["--detach"], options).done;
  await project.event("worker.started", {}, { nth: workers });
  await kill((await project.status()).runnerPid);
}

test("workers outlive their runner, and `resume` takes in what finished and adopts what did not", async () => {
  const counted = (name) => `echo ${name} >> starts; ${gate(name)}`;
  const project = new Project({
    tasks: {
      early: counted("early"),
      late: `${counted("late")}; paneward note same token`,
      last: { run: "echo $ORIGINAL > last", needs: ["early", "late"] },
    },
  });
  await interrupted(project, 2, { env: { ORIGINAL: "kept" } });
  project.write("team.yaml", "not: [a team");
  expect(await project.status()).toMatchObject({
    status: "interrupted",
    runnerPid: null,
    remedy: "paneward resume --run r1",
  });
  expect((await project.cli(["status"])).stdout).toContain("paneward resume");
  project.open("early");
  await project.event("worker.completed", { taskId: "early" });

  const resumed = project.start(["resume", "--json"]);
  await project.event("task.succeeded", { taskId: "early" });
  project.open("late");
  const { json, code } = await resumed.done;
  expect([code, json.tasks[1].note, project.read("last")]).toEqual([0, "same token", "kept\n"]);
  expect(project.read("starts").split("\n").sort()).toEqual(["", "early", "late"]);
  expect([project.processes(), existsSync(project.socketFolder())]).toEqual([[], false]);
});

test("of many racing resumes exactly one drives the run", async () => {
  const project = new Project({ tasks: { a: gate("a") } });
  await interrupted(project, 1);
  const results = await Promise.all([1, 2, 3, 4].map(() => project.cli(["resume", "--detach", "--json"])));
  expect(results.map(({ json }) => json.error?.code ?? json.status).sort()).toEqual([
    "run_locked",
    "run_locked",
    "run_locked",
    "running",
  ]);
  expect(project.events("runner.started")).toHaveLength(2);
});

test("a foreground run resumes itself three times, and then says how", async () => {
  const project = new Project({ tasks: { a: gate("a") } });
  const run = project.run();
  await project.event("worker.started");
  for (const nth of [1, 2, 3, 4]) await kill((await project.event("runner.started", {}, { nth })).data.pid);
  const { code, json, stderr } = await run.done;
  expect([code, json.status, attemptsOf(json).a]).toEqual([1, "interrupted", ["headless:null"]]);
  expect(stderr).toContain("paneward resume --run r1");
});

test("with no runner, `note` and `done` count, and a timeout is enforced", async () => {
  const project = new Project({
    tasks: {
      a: `${gate("a")}; paneward note alone; paneward done fine; sleep 1000`,
      slow: { run: "sleep 1000", timeout: "5s" },
    },
  });
  await interrupted(project, 2);
  project.open("a");
  await project.event("worker.ended", {}, { nth: 2 });
  const { json } = await project.cli(["resume", "--json"]);
  expect(json.tasks).toMatchObject([
    { status: "succeeded", note: "alone", result: "fine" },
    { error: { code: "timed_out" } },
  ]);
});

test("a call that needs a runner waits for its return", async () => {
  const project = new Project({ tasks: { a: `${gate("a")}; paneward add kid -- touch added` } });
  await interrupted(project, 1);
  project.open("a");
  await until("the worker says that it waits", async () =>
    (await project.cli(["logs", "a"])).stdout.includes("runner"),
  );
  expect([(await project.cli(["resume"])).code, existsSync(project.path("added"))]).toEqual([0, true]);
});

test("with no runner, cancelling a task stops it and starts nothing, and cancelling the run ends it", async () => {
  const project = new Project({
    concurrency: 2,
    tasks: { a: "sleep 1000", b: "sleep 1000", c: "touch ran" },
  });
  await interrupted(project, 2);
  const { json } = await project.cli(["cancel", "a", "--json"]);
  expect([json.status, ...json.tasks.map(({ status }) => status)]).toEqual([
    "interrupted",
    "cancelled",
    "running",
    "queued",
  ]);
  expect(json.tasks.slice(0, 2).map(({ attempts }) => alive(attempts[0].pid))).toEqual([false, true]);
  expect((await project.cli(["cancel", "--json"])).json.status).toBe("cancelled");
  expect([project.processes(), existsSync(project.path("ran"))]).toEqual([[], false]);
});

test("spent retries stay spent", async () => {
  const project = new Project({
    tasks: { a: { run: `[ $PANEWARD_ATTEMPT = 1 ] || ${gate("a")}; false`, retries: 1 } },
  });
  await interrupted(project, 2);
  project.open("a");
  expect(attemptsOf((await project.cli(["resume", "--json"])).json).a).toHaveLength(2);
});

describe.skipIf(lacks("tmux"))("in tmux", () => {
  test("a server that dies while there is no runner counts once, and costs `continue` nothing", async () => {
    const tmux = new Tmux();
    const tasks = { a: firstAttemptWaits("a"), b: { run: gate("b"), onSurfaceLoss: "continue" } };
    const project = new Project({ tasks }, { env: tmux.env });
    await interrupted(project, 2);
    await kill(tmux.pid);
    await project.event("surface.hung_up", {}, { nth: 2 });
    project.open("b");
    await project.event("worker.completed", { taskId: "b" });
    const { json } = await project.cli(["resume", "--json"]);
    expect(attemptsOf(json)).toEqual({ a: ["tmux:lost", "headless:succeeded"], b: ["headless:succeeded"] });
    expect(json.surface.lockout.counts).toEqual({ pane: 0, mux: 1 });
  });

  test("`resume` adopts panes, keeps the losses counted, and closes them all at the end", async () => {
    const tmux = new Tmux();
    const tasks = {
      a: firstAttemptWaits("a"),
      b: `trap '' HUP; ${firstAttemptWaits("b")}`,
      c: "read line",
      d: { run: "true", needs: ["c"] },
    };
    const project = new Project({ lockoutAfter: 2, classifyWindow: "200ms", tasks }, { env: tmux.env });
    await project.run(["--detach"]).done;
    const pane = async (taskId) => (await project.event("surface.spawned", { taskId })).data.paneId;
    await Promise.all([
      project.written("a.up"),
      project.written("b.up"),
      project.event("worker.started", { taskId: "c" }),
    ]);
    tmux.call("kill-pane", "-t", await pane("a"));
    await project.event("task.succeeded", { taskId: "a" });
    await kill((await project.status()).runnerPid);

    // With no runner, the keeper closes the window and ends the worker by itself.
    tmux.call("kill-pane", "-t", await pane("b"));
    await project.event("worker.ended", { taskId: "b" });
    const resumed = project.start(["resume", "--json"]);
    await project.event("task.succeeded", { taskId: "b" });
    tmux.keys(await pane("c"), "Enter");
    const { json } = await resumed.done;
    expect(attemptsOf(json)).toMatchObject({
      b: ["tmux:lost", "headless:succeeded"],
      c: ["tmux:succeeded"],
      d: ["headless:succeeded"],
    });
    expect([json.surface.lockout.counts, tmux.panes()]).toEqual([{ pane: 2, mux: 0 }, [tmux.userPane]]);
  });
});
