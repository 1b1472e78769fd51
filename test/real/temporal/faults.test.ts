import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { alive, gate, kill, Project } from "../../support/project.js";
import { Fleet, SLEEPER, sleeperPids, useServer } from "../../support/temporal/fleet.js";
import { lacksTemporal } from "../../support/temporal/install.js";
import { startCable, startGateway } from "../../support/temporal/relays.js";
import { until } from "../../support/until.js";

const impatient = { options: { heartbeatTimeout: "20s" } };

const allGone = (pids) => until("the worker's processes are gone", () => !pids.some(alive));

describe.skipIf(lacksTemporal())("on a real server", () => {
  const server = useServer();

  test("a runner that is killed in mid-task is resumed with no second start", async () => {
    const fleet = new Fleet(server);
    const machine = await fleet.machine();
    const task = (id) => ({ run: `echo ${id} >> starts; echo 1; ${gate(id)}; echo 2`, retries: 2 });
    const project = fleet.team({ a: task("a"), b: task("b") });
    await project.run(["--detach"]).done;
    await until("both have output", async () => {
      const logs = await Promise.all(["a", "b"].map((id) => project.cli(["logs", id])));
      return logs.every(({ stdout }) => stdout === "1\n");
    });
    await kill((await project.status()).runnerPid);
    machine.open("a");
    await until("a has ended unseen", () => machine.serving.output().includes("[a] completed"));

    const resumed = project.start(["resume"]);
    await project.event("task.succeeded", { taskId: "a" });
    machine.open("b");
    expect((await resumed.done).code).toBe(0);
    expect(machine.lines("starts").sort()).toEqual(["a", "b"]);
    expect(project.events("job.dispatching")).toHaveLength(2);
    for (const id of ["a", "b"]) expect((await project.cli(["logs", id])).stdout).toBe("1\n2\n");
  });

  test("a runner that is killed before the server's reply finds its job", async () => {
    const fleet = new Fleet(server);
    let sent = 0;
    const address = await startGateway(server, (headers) => {
      if (!headers[":path"].endsWith("/StartWorkflowExecution")) return;
      return { onReply: () => sent++ };
    });
    const project = fleet.team({ a: { run: "echo a >> starts", retries: 2 } }, { options: { address } });
    await project.run(["--detach"]).done;
    await until("the server has the request", () => sent === 1);
    await kill((await project.status()).runnerPid);
    expect(project.events("job.started")).toEqual([]);

    const [machine, resumed] = await Promise.all([fleet.machine(), project.cli(["resume"])]);
    expect({ code: resumed.code, sent, starts: machine.lines("starts") }).toEqual({
      code: 0,
      sent: 1,
      starts: ["a"],
    });
  });

  test("a start with no clear answer is sent again under its id, and at last left to a person", async () => {
    let [sent, unclear] = [0, 3];
    const isStart = (headers) => headers[":path"].endsWith("/StartWorkflowExecution");
    const address = await startGateway(
      server,
      (headers) => isStart(headers) && ++sent <= unclear && { refuse: 4 },
    );
    const project = new Fleet(server).team({ a: { run: "true", retries: 2 } }, { options: { address } });
    const { tasks } = (await project.run().done).json;
    expect({ sent, tasks }).toMatchObject({ sent: 3, tasks: [{ error: { code: "dispatch_in_doubt" } }] });

    unclear = 5;
    project.start(["retry", "a"]);
    await project.event("job.started", { attempt: 2 });
    expect(sent).toBe(6);
  });

  test("a machine that is killed in mid-task ends its worker, and only retry runs the task again", async () => {
    const fleet = new Fleet(server);
    const first = await fleet.machine();
    const project = fleet.team({ a: { run: SLEEPER, retries: 2 } }, impatient);
    const { done } = project.run();
    const pids = await sleeperPids(first);
    await kill(first.serving.child.pid);
    await allGone(pids);

    const second = await fleet.machine();
    second.write("quick", "");
    const { code, json } = await done;
    expect(code).toBe(2);
    expect(json.tasks[0].error.message).toMatch(new RegExp(`${first.name} \\(run a-\\w+\\) has gone silent`));
    expect((await project.cli(["resume"])).code).toBe(2);
    expect(second.lines("starts")).toEqual([]);
    expect((await project.cli(["retry", "a"])).code).toBe(0);
    expect([first.lines("starts"), second.lines("starts")]).toEqual([["start"], ["start"]]);
  });

  test("a machine that is cut off stops its own worker, and serves again once it is back", async () => {
    const fleet = new Fleet(server);
    const cable = await startCable(server);
    const machine = await fleet.machine({ address: cable.address });
    const project = fleet.team({ a: { run: SLEEPER, retries: 2 } }, impatient);
    const { done } = project.run();
    const pids = await sleeperPids(machine);
    cable.cut();
    await allGone(pids);
    expect((await done).json.tasks).toMatchObject([{ status: "needs_attention", attempts: [{}] }]);

    machine.write("quick", "");
    cable.mend();
    expect((await project.cli(["retry", "a"])).code).toBe(0);
    expect(machine.lines("starts")).toHaveLength(2);
  });

  test("a delivery that is lost on its way is made again, three times in all", async () => {
    const fleet = new Fleet(server);
    // With its one slot taken, it runs workflows and leaves their tasks on the queue.
    const machine = await fleet.machine({ flags: ["--concurrency", "1"] });
    fleet.team({ blocker: `echo > busy; ${gate("blocker")}` }).run();
    await machine.written("busy");
    const project = fleet.team({ a: "echo a >> starts" }, { options: { heartbeatTimeout: "3s" } });
    const losing = new AbortController();
    const { workflowService, connection } = server.client;
    const poll = { namespace: "default", taskQueue: { name: fleet.taskQueue } };
    // The server refuses a poll that has no deadline.
    const loseOne = () =>
      connection.withDeadline(Date.now() + 70_000, () => workflowService.pollActivityTaskQueue(poll));
    const loseAll = async () => {
      for (;;) await loseOne();
    };

    const { json } = await Promise.race([
      project.run().done,
      connection.withAbortSignal(losing.signal, loseAll),
    ]);
    const [failed] = json.tasks;
    losing.abort();
    expect(failed).toMatchObject({
      status: "failed",
      error: { message: expect.stringContaining("not run") },
    });
    const { events } = await server.client.workflow.getHandle(failed.attempts[0].jobId).fetchHistory();
    expect(events.filter((event) => event.activityTaskScheduledEventAttributes)).toHaveLength(3);

    const second = fleet.team({ b: "echo b >> starts" }, impatient).run();
    await until("one is lost", async () => (await loseOne()).activityId);
    machine.open("blocker");
    expect({ code: (await second.done).code, starts: machine.lines("starts") }).toEqual({
      code: 0,
      starts: ["b"],
    });
  });

  test("a machine that cannot claim a task does not run it", async () => {
    const fleet = new Fleet(server);
    const judge = (headers) => headers[":path"].endsWith("/RecordActivityTaskHeartbeat") && { refuse: 7 };
    const machine = await fleet.machine({ address: await startGateway(server, judge) });
    expect((await fleet.team({ a: "echo a >> starts" }).run().done).json.tasks).toMatchObject([
      { status: "failed", error: { message: expect.stringContaining("could not claim") } },
    ]);
    expect(machine.lines("starts")).toEqual([]);
  });

  test("a task may last longer than the silence that its machine is allowed", async () => {
    const fleet = new Fleet(server);
    await fleet.machine();
    expect((await fleet.team({ a: "sleep 30" }, impatient).run().done).code).toBe(0);
  });

  test("a runner that is cut off says so, and loses nothing", async () => {
    const fleet = new Fleet(server);
    let isDown = false;
    const address = await startGateway(server, () => isDown && { refuse: 14 });
    const machine = await fleet.machine();
    const project = fleet.team({ a: `echo a >> starts; ${gate("a")}` }, { options: { address } });
    const { done } = project.run();
    await project.event("job.started");
    isDown = true;
    machine.open("a");
    await project.event("job.unreachable");
    isDown = false;
    expect({ code: (await done).code, starts: machine.lines("starts") }).toEqual({ code: 0, starts: ["a"] });
  });

  test("cancel stops a task on the only machine while that drains", async () => {
    const fleet = new Fleet(server);
    const machine = await fleet.machine();
    const project = fleet.team({ a: SLEEPER });
    project.run();
    const pids = await sleeperPids(machine);
    machine.serving.child.kill("SIGTERM");
    await until("serve drains", () => machine.serving.output().includes("Taking no more tasks"));
    const { json } = await project.cli(["cancel", "--json"]);
    expect(json.tasks).toMatchObject([{ status: "cancelled", attempts: [{ warning: null }] }]);
    expect(pids.filter(alive)).toEqual([]);
    expect((await machine.serving.done).code).toBe(0);
  });

  test("serve refuses to start with a state folder that it cannot use", async () => {
    const project = new Project();
    project.write("file", "");
    const serving = project.start([
      "serve",
      "--json",
      "--state-dir",
      "file/state",
      ...new Fleet(server).flags(),
    ]);
    await until("serve has decided", () => serving.output().includes("}"));
    expect(serving.output()).toContain("state_unwritable");
    expect((await serving.done).code).toBe(3);
  });

  test("serve takes no more tasks once its state folder cannot be used", async () => {
    const fleet = new Fleet(server);
    const machine = await fleet.machine();
    expect((await machine.cli(["list", "--json"])).stdout).not.toContain("runId");
    rmSync(machine.path(".paneward"), { recursive: true, force: true });
    machine.write(".paneward", "");
    expect((await fleet.team({ a: "true" }).run().done).json.tasks[0].status).toBe("failed");
    await until("serve has left", () => machine.serving.child.exitCode !== null);
    expect(await machine.serving.done).toMatchObject({
      code: 3,
      stdout: expect.stringContaining("state_unwritable"),
    });
  });

  test("one signal lets a machine finish its tasks, and a second stops them", async () => {
    const fleet = new Fleet(server);
    const machine = await fleet.machine();
    const project = fleet.team({ a: `echo > a; ${gate("a")}`, b: { run: SLEEPER, retries: 2 } });
    const { done } = project.run();
    const [pids] = await Promise.all([sleeperPids(machine), machine.written("a")]);
    machine.serving.child.kill("SIGTERM");
    await until("serve drains", () => machine.serving.output().includes("Taking no more tasks"));
    machine.open("a");
    await project.event("task.succeeded", { taskId: "a" });
    expect(pids.filter(alive)).toEqual(pids);

    machine.serving.child.kill("SIGTERM");
    expect((await machine.serving.done).code).toBe(130);
    expect(pids.filter(alive)).toEqual([]);
    expect((await done).json.tasks[1]).toMatchObject({
      status: "failed",
      error: { message: expect.stringContaining(`serve was stopped on ${machine.name}`) },
      attempts: [{}],
    });
  });
});
