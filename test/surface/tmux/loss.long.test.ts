import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { lacks } from "../../support/programs.js";
import { alive, attemptsOf, CLI, gate, Project } from "../../support/project.js";
import { firstAttemptWaits, STUBBORN_KIDS, survivorsIn } from "../../support/scripts.js";
import { Tmux } from "../../support/tmux.js";
import { until } from "../../support/until.js";

function inTmux(team) {
  const tmux = new Tmux();
  return { tmux, project: new Project(team, { env: tmux.env }) };
}

async function closePane({ tmux, project }, taskId) {
  await project.written(`${taskId}.up`);
  tmux.call("kill-pane", "-t", (await project.event("surface.spawned", { taskId })).data.paneId);
}

/** Once hung up, it reports when the test opens the gate "report", even if it is being stopped by then. */
const REPORTS_LATE = [
  "trap '' TERM",
  `report() { ${gate("report")}; paneward done late; exit; }`,
  "trap report HUP",
  firstAttemptWaits("a"),
].join("\n");

describe.skipIf(lacks("tmux"))("a lost pane", () => {
  test("degrades in order, and its task finishes headless with a resume note and no retry spent", async () => {
    const script = [
      'if [ $PANEWARD_ATTEMPT = 1 ]; then echo saved > "$PANEWARD_SCRATCH/s"; paneward note "step 3 of 5"; echo \'last ``` words\'; fi',
      firstAttemptWaits("a"),
      '[ $PANEWARD_ATTEMPT = 2 ] && { cat "$PANEWARD_RESUME_NOTE" "$PANEWARD_SCRATCH/s" > seen; exit 1; }',
      "true",
    ].join("\n");
    const scene = inTmux({
      tasks: {
        a: { run: script, retries: 1 },
        bystander: gate("b"),
        later: { run: "touch b.open", needs: ["a"] },
      },
    });
    const { project, tmux } = scene;
    const run = project.run();
    await project.event("worker.started", { taskId: "bystander" });
    await closePane(scene, "a");
    const { json } = await run.done;

    expect(attemptsOf(json)).toEqual({
      a: ["tmux:lost", "headless:failed", "headless:succeeded"],
      bystander: ["tmux:succeeded"],
      later: ["headless:succeeded"],
    });
    expect(json.surface).toMatchObject({
      provider: "tmux",
      lockout: { cause: "degrade", counts: { pane: 1, mux: 0 } },
    });
    const steps = ["surface.degraded", "token.revoked", "surface.locked_out", "task.requeued"];
    expect(
      project
        .events()
        .map(({ type }) => type)
        .filter((type) => steps.includes(type))
        .slice(0, 4),
    ).toEqual(steps);
    expect(project.read("seen")).toMatch(/pane-closed.*step 3 of 5.*````text\nlast ``` words\n````\nsaved/s);
    expect(tmux.panes()).toEqual([tmux.userPane]);
    expect([project.processes(), existsSync(project.socketFolder())]).toEqual([[], false]);
  });

  const deaths = {
    "kill-server": (tmux) => tmux.call("kill-server"),
    SIGKILL: (tmux) => process.kill(tmux.pid, "SIGKILL"),
  };
  test.each(
    Object.keys(deaths).flatMap((death) => [
      [death, "elsewhere"],
      [death, "in a pane of that server"],
    ]),
  )("%s under a run started %s loses four panes as one", async (death, where) => {
    const ids = ["a", "b", "c", "d"];
    const task = (id) =>
      `touch ${id}.pids; ${survivorsIn(`${id}.pids`)} >> overlaps; echo $$ >> ${id}.pids; ${firstAttemptWaits(id)}`;
    const { tmux, project } = inTmux({ tasks: Object.fromEntries(ids.map((id) => [id, task(id)])) });
    if (where === "elsewhere") project.run();
    else tmux.window([process.execPath, CLI, "run", "--run-id", "r1"], { cwd: project.dir });
    for (const id of ids) await project.written(`${id}.up`);
    deaths[death](tmux);
    await project.event("run.finished");
    const status = await project.status();
    expect(Object.values(attemptsOf(status))).toEqual(ids.map(() => ["tmux:lost", "headless:succeeded"]));
    expect(status.surface.lockout.counts).toEqual({ pane: 0, mux: 1 });
    expect(project.read("overlaps")).toBe("");
  });

  test("costs nothing when the worker reports done inside the window", async () => {
    const scene = inTmux({
      classifyWindow: "60s",
      tasks: { a: REPORTS_LATE },
    });
    const run = scene.project.run();
    await closePane(scene, "a");
    await scene.project.event("surface.hung_up");
    scene.project.open("report");
    const { json } = await run.done;
    expect([attemptsOf(json).a, json.tasks[0].result, json.surface.lockout]).toEqual([
      ["tmux:succeeded"],
      "late",
      null,
    ]);
    expect(scene.project.events("surface.degraded")).toEqual([]);
  });

  test("requeues a worker that reports done after the window", async () => {
    const scene = inTmux({
      classifyWindow: "50ms",
      tasks: { a: REPORTS_LATE },
    });
    const run = scene.project.run();
    await closePane(scene, "a");
    await scene.project.event("token.revoked");
    scene.project.open("report");
    const { json } = await run.done;
    expect([attemptsOf(json).a, json.tasks[0].result]).toEqual([["tmux:lost", "headless:succeeded"], null]);
  });

  test("takes no exit on SIGHUP for success, and does not sit out the window for it", async () => {
    const scene = inTmux({
      classifyWindow: "1h",
      tasks: { a: `trap 'exit 0' HUP; ${firstAttemptWaits("a")}` },
    });
    const run = scene.project.run();
    await closePane(scene, "a");
    expect(attemptsOf((await run.done).json).a).toEqual(["tmux:lost", "headless:succeeded"]);
  });

  test("has its descendants gone before the next attempt, and its token refused", async () => {
    const script = [
      `if [ $PANEWARD_ATTEMPT = 1 ]; then echo $PANEWARD_TOKEN > token\n${STUBBORN_KIDS}\nfi`,
      firstAttemptWaits("a"),
      `${survivorsIn("kids")} > survivors`,
      "PANEWARD_TOKEN=$(cat token) paneward done stale 2> refusal; echo $? >> refusal",
    ].join("\n");
    const scene = inTmux({ tasks: { a: script } });
    const run = scene.project.run();
    await closePane(scene, "a");
    const { json } = await run.done;
    expect([attemptsOf(json).a, json.tasks[0].result]).toEqual([["tmux:lost", "headless:succeeded"], null]);
    expect(scene.project.read("survivors")).toBe("");
    expect(scene.project.read("refusal")).toMatch(/revoked.*\n1\n$/s);
  });

  test("is requeued headless once, while other tasks get panes until lockoutAfter", async () => {
    const scene = inTmux({
      lockoutAfter: 2,
      tasks: {
        a: firstAttemptWaits("a"),
        b: { run: firstAttemptWaits("b"), needs: ["a"] },
        c: { run: "true", needs: ["b"] },
      },
    });
    const run = scene.project.run();
    await closePane(scene, "a");
    await closePane(scene, "b");
    const { json } = await run.done;
    expect(attemptsOf(json)).toEqual({
      a: ["tmux:lost", "headless:succeeded"],
      b: ["tmux:lost", "headless:succeeded"],
      c: ["headless:succeeded"],
    });
    expect([json.surface.lockout.counts, scene.project.events("surface.spawn_failed")]).toEqual([
      { pane: 2, mux: 0 },
      [],
    ]);
  });

  test("no longer keeps tasks out of panes after `unlock`", async () => {
    const scene = inTmux({
      tasks: { a: `${firstAttemptWaits("a")}; ${gate("on")}`, b: { run: "true", needs: ["a"] } },
    });
    const { project } = scene;
    const run = project.run();
    await closePane(scene, "a");
    await project.event("surface.locked_out");
    expect((await project.cli(["unlock"])).stdout).toContain("lifted");
    project.open("on");
    const { json } = await run.done;
    expect([attemptsOf(json).b, json.surface.lockout]).toEqual([["tmux:succeeded"], null]);
  });

  test("leaves a task with rerun: false needing attention", async () => {
    const scene = inTmux({ tasks: { a: { run: firstAttemptWaits("a"), rerun: false } } });
    const run = scene.project.run();
    await closePane(scene, "a");
    const { code, json } = await run.done;
    expect([code, json.tasks[0].status, json.tasks[0].error.remedy]).toEqual([
      2,
      "needs_attention",
      "paneward retry a --run r1",
    ]);
  });

  test("is no loss when it was idle", async () => {
    const { tmux, project } = inTmux({
      tasks: {
        quick: "true",
        hidden: { run: gate("on"), visible: false },
        last: { run: "true", needs: ["hidden"] },
      },
    });
    const run = project.run();
    await project.event("task.succeeded", { taskId: "quick" });
    const { pane } = project.events("surface.spawned")[0].data;
    tmux.call("kill-pane", "-t", pane.id);
    await until("the pane's view has gone", () => !alive(Number(pane.data.pid)));
    project.open("on");
    const { json } = await run.done;
    expect([attemptsOf(json).last, attemptsOf(json).hidden, json.surface.lockout]).toEqual([
      ["tmux:succeeded"],
      ["headless:succeeded"],
      null,
    ]);
  });
});

describe.skipIf(lacks("tmux"))("no loss", () => {
  test("is an exit with 7, a timeout or a cancel", async () => {
    const { tmux, project } = inTmux({
      tasks: {
        seven: "exit 7",
        slow: { run: "sleep 1000", timeout: "200ms" },
        stubborn: `${STUBBORN_KIDS}\necho > up; sleep 1000`,
      },
    });
    const run = project.run();
    await project.written("up");
    await project.cli(["cancel", "stubborn"]);
    expect(project.read("kids").trim().split("\n").map(Number).map(alive)).toEqual([false, false, false]);
    const { json } = await run.done;
    expect(attemptsOf(json)).toEqual({
      seven: ["tmux:failed"],
      slow: ["tmux:timed_out"],
      stubborn: ["tmux:cancelled"],
    });
    expect([json.tasks[0].attempts[0].exitCode, json.surface.lockout, tmux.panes()]).toEqual([
      7,
      null,
      [tmux.userPane],
    ]);
  });

  test("is a stopped server, which stalls neither workers nor status nor the run's end", async () => {
    const { tmux, project } = inTmux({
      tasks: {
        flood: `echo > up; ${gate("go")}; head -c 30000000 /dev/zero | tr '\\0' x; printf end`,
        next: { run: "true", needs: ["flood"] },
        other: { run: "true", needs: ["flood"] },
      },
    });
    const run = project.run();
    await project.written("up");
    process.kill(tmux.pid, "SIGSTOP");
    expect((await project.status()).status).toBe("running");
    project.open("go");
    const { json } = await run.done;
    expect([json.status, attemptsOf(json).other]).toEqual(["succeeded", ["headless:succeeded"]]);
    expect((await project.cli(["logs", "flood"])).stdout).toHaveLength(30_000_003);
    expect(project.processes()).toEqual([]);
    process.kill(tmux.pid, "SIGCONT");
    await until("only the user's pane is left", () => tmux.panes().length === 1);
  });
});
