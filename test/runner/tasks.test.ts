import { existsSync, readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { alive, attemptsOf, gate, Project } from "../support/project.js";
import { until } from "../support/until.js";

const statuses = (status) => Object.fromEntries(status.tasks.map((task) => [task.id, task.status]));

test("tasks run after what they need, and a failure skips only its dependants", async () => {
  const project = new Project({
    tasks: {
      last: { run: "echo last >> order", needs: ["first"] },
      first: "echo first >> order",
      broken: "echo the last words; exit 7",
      after: { run: "echo after >> order", needs: ["broken"] },
      further: { run: "echo further >> order", needs: ["after", "first"] },
    },
  });
  const { code, stdout } = await project.cli(["run", "--run-id", "r1"]);
  expect(code).toBe(1);
  expect(project.read("order")).toBe("first\nlast\n");
  expect(stdout).toContain("│ the last words");
  expect(stdout).toContain("paneward retry broken --run r1");
  expect(stdout).not.toContain("\x1b");
  const status = await project.status();
  expect(statuses(status)).toEqual({
    last: "succeeded",
    first: "succeeded",
    broken: "failed",
    after: "skipped",
    further: "skipped",
  });
  expect(status.tasks[2].attempts).toMatchObject([{ outcome: "failed", exitCode: 7 }]);
});

test("no more than `concurrency` tasks run at once", async () => {
  const project = new Project({ concurrency: 2, tasks: { a: gate("a"), b: gate("b"), c: "true" } });
  const run = project.run();
  await project.event("worker.started", {}, { nth: 2 });
  expect(statuses(await project.status())).toEqual({ a: "running", b: "running", c: "queued" });
  project.open("a");
  await project.event("task.succeeded", { taskId: "c" });
  project.open("b");
  expect((await run.done).code).toBe(0);
});

test("a worker gets the caller's variables, the team's and its own, and none of a multiplexer's", async () => {
  const project = new Project(
    {
      env: { A: "team", B: "team" },
      defaults: { cwd: "sub dir" },
      tasks: { show: { run: "env > seen", env: { B: "task" } } },
    },
    {
      env: {
        CALLER: "yes",
        NODE_OPTIONS: "--no-warnings",
        HERDR_PANE_ID: "w1:p1",
        TMUX_PANE: "%1",
        PANEWARD_RESUME_NOTE: "/old",
      },
    },
  );
  project.write("sub dir/keep", "");
  expect((await project.run().done).code).toBe(0);
  const seen = project.read("sub dir/seen").split("\n");
  expect(seen).toEqual(
    expect.arrayContaining([
      "A=team",
      "B=task",
      "CALLER=yes",
      "NODE_OPTIONS=--no-warnings",
      "PANEWARD_RUN_ID=r1",
      "PANEWARD_TASK_ID=show",
      "PANEWARD_ATTEMPT=1",
      "PANEWARD_SURFACE=headless",
    ]),
  );
  expect(seen.filter((line) => /^(HERDR_|TMUX_PANE|PANEWARD_RESUME_NOTE)/.test(line))).toEqual([]);
});

test("retries repeat a failure, with the same scratch folder and no resume note", async () => {
  const run =
    'echo "x$PANEWARD_RESUME_NOTE" >> "$PANEWARD_SCRATCH/tries"; cp "$PANEWARD_SCRATCH/tries" tries; exit 1';
  const project = new Project({ tasks: { flaky: { run, retries: 2 } } });
  const { json } = await project.run().done;
  expect(attemptsOf(json).flaky).toEqual(["headless:failed", "headless:failed", "headless:failed"]);
  expect(project.read("tries")).toBe("x\nx\nx\n");
});

test("`done` completes a task and ends its worker, and its dependant gets the result as a file", async () => {
  const project = new Project({
    tasks: {
      short: "paneward note half way; paneward done the answer; sleep 1000",
      long: "head -c 500000 /dev/zero | tr '\\0' x | paneward done --file -",
      reader: {
        run: 'cat "$PANEWARD_RESULTS/short" > short; wc -c < "$PANEWARD_RESULTS/long" > long',
        needs: ["short", "long"],
      },
    },
  });
  const { json } = await project.run().done;
  expect(json.tasks[0]).toMatchObject({ status: "succeeded", result: "the answer", note: "half way" });
  expect(json.tasks[1].result).toHaveLength(500_000);
  expect([project.read("short"), project.read("long").trim()]).toEqual(["the answer", "500000"]);
  expect(statSync(`${project.runDir()}/events.jsonl`).size).toBeLessThan(50_000);
});

test("a worker may append its own completion to the journal", async () => {
  const line =
    '{"v":1,"ts":"2026-01-05T10:00:00.000Z","type":"worker.completed","runId":"r1","taskId":"own","attempt":1,"data":{"exitCode":0}}';
  const project = new Project({
    tasks: { own: `echo '${line}' >> "$PANEWARD_RUN_DIR/events.jsonl"; sleep 1000` },
  });
  expect((await project.run().done).json.status).toBe("succeeded");
});

test("a note over the limit is refused by name, and outside a worker `note` says what it is for", async () => {
  const project = new Project({
    tasks: { big: "paneward note $(head -c 20000 /dev/zero | tr '\\0' x) 2> refused" },
  });
  await project.run().done;
  expect(project.read("refused")).toContain("16 KiB");
  expect(await project.cli(["note", "hello"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("workers"),
  });
});

test.each([
  { run: ["no-such-program", "x"], form: "an argv" },
  { run: "no-such-program x", form: "a shell command" },
])("a missing program in $form fails its task by name", async ({ run }) => {
  const project = new Project({ tasks: { missing: { run }, other: "true" } });
  const { json } = await project.run().done;
  expect(statuses(json)).toEqual({ missing: "failed", other: "succeeded" });
  expect(json.tasks[0].error.message).toContain("no-such-program");
});

test("a timeout fails its task, and ends the worker", async () => {
  const project = new Project({ tasks: { slow: { run: "sleep 1000", timeout: "100ms" } } });
  const { json } = await project.run().done;
  expect(json.tasks[0]).toMatchObject({
    status: "failed",
    error: { code: "timed_out" },
    attempts: [{ outcome: "timed_out" }],
  });
  expect(alive(project.events("worker.started")[0].data.pid)).toBe(false);
});

test("what a finished worker leaves running is ended, also by a task that lasted a moment", async () => {
  const project = new Project({
    tasks: { leaver: "sleep 1000 & echo $! > kids; setsid sleep 1000 & echo $! >> kids" },
  });
  expect((await project.run().done).code).toBe(0);
  expect(project.read("kids").trim().split("\n").map(Number).map(alive)).toEqual([false, false]);
  expect(project.processes()).toEqual([]);
  expect(existsSync(project.socketFolder())).toBe(false);
});

test.each([false, true])(
  "keepChildren leaves a server running and printing after the run (tty: %s)",
  async (tty) => {
    const server = `(${gate("later")}; echo still here; echo ok > printed) &`;
    const project = new Project({ tasks: { server: { run: server, keepChildren: true, tty } } });
    expect((await project.run().done).code).toBe(0);
    project.open("later");
    await project.written("printed");
    const log = `${project.runDir()}/tasks/server/1.log`;
    await until(
      "its words are logged",
      () => existsSync(log) && readFileSync(log, "utf8").includes("still here"),
    );
  },
);

test.each(["SIGINT", "SIGTERM"])("%s cancels the run", async (signal) => {
  const project = new Project({ concurrency: 1, tasks: { busy: "sleep 1000", next: "true" } });
  const run = project.run();
  await project.event("worker.started");
  run.child.kill(signal);
  const { code, json } = await run.done;
  expect([code, json.status, statuses(json)]).toEqual([
    130,
    "cancelled",
    { busy: "cancelled", next: "cancelled" },
  ]);
  expect(project.processes()).toEqual([]);
});

test("a hang-up leaves the run going", async () => {
  const project = new Project({ tasks: { a: gate("a"), b: { run: "true", needs: ["a"] } } });
  const run = project.run();
  await project.event("worker.started");
  run.child.kill("SIGHUP");
  await run.done;
  project.open("a");
  expect((await project.event("run.finished")).data.status).toBe("succeeded");
});

test("cancelling one task leaves the others", async () => {
  const project = new Project({ tasks: { a: "sleep 1000", b: gate("b"), c: { run: "true", needs: ["a"] } } });
  const run = project.run();
  const { data } = await project.event("worker.started", { taskId: "a" });
  expect((await project.cli(["cancel", "a"])).code).toBe(0);
  expect(alive(data.pid)).toBe(false);
  project.open("b");
  expect(statuses((await run.done).json)).toEqual({ a: "cancelled", b: "succeeded", c: "skipped" });
});

test("cancelling a run ends a run that its worker started", async () => {
  const project = new Project({ tasks: { outer: "paneward run inner.yaml --run-id inner" } });
  project.write("inner.yaml", "tasks:\n  deep: echo $$ > deep; exec sleep 1000\n");
  const run = project.run();
  const pid = Number(await project.written("deep"));
  expect((await project.cli(["cancel"])).stderr).toContain("--run");
  await project.cli(["cancel", "--run", "r1"]);
  await run.done;
  expect([alive(pid), project.processes()]).toEqual([false, []]);
});

test("--only runs a task and what it needs, and --detach returns while it runs", async () => {
  const project = new Project({ tasks: { a: gate("a"), b: { run: "true", needs: ["a"] }, c: "false" } });
  const { json } = await project.run(["--only", "b", "--detach"]).done;
  expect([json.status, json.tasks.map(({ id }) => id)]).toEqual(["running", ["a", "b"]]);
  project.open("a");
  expect((await project.event("run.finished")).data.status).toBe("succeeded");
});
