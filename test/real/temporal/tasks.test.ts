import { describe, expect, onTestFinished, test } from "vitest";
import { TemporalProvider } from "../../../src/temporal/provider.js";
import { jobContract } from "../../../src/testing/job-contract.js";
import { alive, gate } from "../../support/project.js";
import { Fleet, SLEEPER, sleeperPids, useServer } from "../../support/temporal/fleet.js";
import { lacksTemporal } from "../../support/temporal/install.js";
import { until } from "../../support/until.js";

/** An agent that answers with all that it has been told in its session. */
const parrot = {
  command: "tee {sessionId}.session",
  resume: "cat >> {sessionId}.session; cat {sessionId}.session",
};

describe.skipIf(lacksTemporal())("on a real server", () => {
  const server = useServer();

  test("two machines share 20 tasks, and each task runs once", async () => {
    const fleet = new Fleet(server);
    const machines = await Promise.all([1, 2].map(() => fleet.machine({ flags: ["--concurrency", "2"] })));
    const ids = Array.from({ length: 20 }, (_, index) => `t${index}`);
    const run = `echo $PANEWARD_TASK_ID >> starts; ${gate("all")}; paneward done "$PWD"`;
    const project = fleet.team(Object.fromEntries(ids.map((id) => [id, run])), { concurrency: 20 });
    const { done } = project.run();
    await until("both are full", () => machines.every((machine) => machine.lines("starts").length === 2));
    for (const machine of machines) machine.open("all");

    const { code, json } = await done;
    expect({ code, errors: json.tasks.flatMap(({ error }) => error ?? []) }).toEqual({ code: 0, errors: [] });
    expect(machines.flatMap((machine) => machine.lines("starts")).sort()).toEqual(ids.toSorted());
    for (const { id, result, attempts } of json.tasks) {
      const { dir, name } = machines.find((machine) => machine.lines("starts").includes(id));
      const [{ data }] = project.events("job.dispatching", { taskId: id });
      expect({ result, attempts }).toMatchObject({
        result: dir,
        attempts: [{ jobId: data.requestId, links: { machine: name } }],
      });
    }
  });

  test("notes and output come back while a task runs, and a failure brings its exit code", async () => {
    const fleet = new Fleet(server);
    const project = fleet.team({ a: `echo één; paneward note 'Half way'; ${gate("a")}; echo twee; exit 7` });
    const { done } = project.run();
    const waiting = await project.event("worker.noted");
    expect(waiting.data.text).toContain(`paneward serve ${fleet.flags().join(" ")}`);

    const machine = await fleet.machine();
    await project.event("worker.noted", { text: "Half way" });
    expect((await project.cli(["status"])).stdout).toContain("Half way");
    await until("logs has the first line", async () => (await project.cli(["logs", "a"])).stdout === "één\n");
    machine.open("a");
    expect((await done).json.tasks).toMatchObject([
      {
        status: "failed",
        error: { message: expect.stringContaining(machine.name) },
        attempts: [{ exitCode: 7 }],
      },
    ]);
    expect((await project.cli(["logs", "a"])).stdout).toBe("één\ntwee\n");
  });

  test("cancel returns once the remote process tree is gone, and a queued task never runs", async () => {
    const fleet = new Fleet(server);
    const machine = await fleet.machine({ flags: ["--concurrency", "1"] });
    const project = fleet.team({
      a: SLEEPER,
      turn: { run: gate("turn"), job: false },
      b: { run: "echo b >> starts", needs: ["turn"] },
    });
    const { done } = project.run();
    const pids = await sleeperPids(machine);
    project.open("turn");
    await project.event("job.started", { taskId: "b" });
    for (const id of ["b", "a"]) {
      await project.cli(["cancel", id]);
      await project.event("task.cancelled", { taskId: id });
    }
    expect(pids.filter(alive)).toEqual([]);
    const stopped = { status: "cancelled", error: { message: "Cancelled while it ran." } };
    expect((await done).json.tasks).toMatchObject([stopped, {}, { status: "cancelled" }]);
    await fleet.team({ c: "echo c >> starts" }).run().done;
    expect(machine.lines("starts")).toEqual(["start", "c"]);
  });

  test("a follow-up goes to the machine that holds the session, and to no other", async () => {
    const fleet = new Fleet(server);
    const machines = await Promise.all([fleet.machine(), fleet.machine()]);
    const tasks = { t0: { agent: "parrot", prompt: "0." } };
    for (const step of [1, 2, 3]) tasks[`t${step}`] = { followUp: `t${step - 1}`, prompt: `${step}.` };
    tasks.turn = { run: gate("turn"), job: false };
    tasks.late = { followUp: "t3", needs: ["turn"], prompt: "4." };
    const project = fleet.team(tasks, { agents: { parrot }, options: { heartbeatTimeout: "30s" } });
    const { done } = project.run();
    await project.event("task.succeeded", { taskId: "t3" });
    const { result, attempts } = await project.task("t3");
    expect(result).toBe("0.1.2.3.");
    const [holder, other] = machines[0].name === attempts[0].links.machine ? machines : machines.toReversed();

    holder.serving.child.kill("SIGTERM");
    expect((await holder.serving.done).code).toBe(0);
    project.open("turn");
    expect((await done).json.tasks.at(-1).error.message).toContain("holds the session is not serving");
    expect(other.serving.output()).not.toContain("started as run");

    await holder.serve(fleet.flags());
    expect((await project.cli(["retry", "late", "--json"])).json.tasks.at(-1).result).toBe("0.1.2.3.4.");
  });

  test("a remote command gets its needs' results as files, an agent in its prompt, and large ones are cut", async () => {
    const fleet = new Fleet(server);
    await fleet.machine();
    const large = "head -c 1000000 /dev/zero | tr '\\0' x | paneward done --file -";
    const project = fleet.team(
      {
        small: "paneward done plum",
        one: large,
        two: large,
        command: {
          run: 'cd "$PANEWARD_RESULTS"; paneward done "$(cat small) $(tail -n 1 two)"',
          needs: ["small", "one", "two"],
        },
        agent: { agent: "parrot", prompt: "Go.", needs: "small" },
      },
      { agents: { parrot } },
    );
    const [command, agent] = (await project.run().done).json.tasks.slice(3);
    expect(command.result).toBe("plum [paneward: cut here to fit through Temporal]");
    expect(agent.result).toMatch(/^Go\..*Task "small":\n```text\nplum\n/s);
  });

  test("the caller's environment stays at home, and big results and output fit through", async () => {
    const fleet = new Fleet(server);
    await fleet.machine({ env: { THEIRS: "theirs" } });
    const project = fleet.team(
      {
        env: { run: 'paneward done "$GIVEN/$THEIRS/$MINE"', env: { GIVEN: "given" } },
        loud: "seq 2000000",
        big: { agent: "parrot", prompt: "x".repeat(1_000_000) },
        swollen: { agent: "quotes", prompt: "Go." },
      },
      {
        env: { MINE: "hunter2" },
        agents: { parrot, quotes: { command: `head -c 1000000 /dev/zero | tr '\\0' '"'` } },
      },
    );
    const { code, json } = await project.run().done;
    const [env, , big, swollen] = json.tasks;
    expect({ code, result: env.result }).toEqual({ code: 0, result: "given/theirs/" });
    const sent = await fleet.payloads(env.attempts[0].jobId);
    expect(sent).toContain('"GIVEN":"given"');
    expect(sent).not.toContain("hunter2");
    expect((await project.cli(["logs", "loud"])).stdout).toMatch(/were not passed on\]\n[\d\n]+\n2000000\n$/);
    expect(big.result).toHaveLength(1_000_000);
    expect(swollen.result).toMatch(/^"{1000,}\n.*cut here/);
  });

  test("the provider passes the contract, and the server refuses a second start", async () => {
    const fleet = new Fleet(server);
    const machine = await fleet.machine();
    const requests = [];
    const create = () => {
      const options = { address: server.address, taskQueue: fleet.taskQueue };
      const provider = new TemporalProvider(options, { TEMPORAL_CONFIG_FILE: machine.path("none.toml") });
      const start = provider.start.bind(provider);
      onTestFinished(() => provider.close());
      return Object.assign(provider, { start: (request) => requests.push(request) && start(request) });
    };
    const unset = { preflight: null, args: [], env: {}, errors: {}, roles: {} };
    const cases = jobContract({
      create,
      completes: {
        agent: { tiers: ["parrot"], model: null, role: null, maxTurns: null, args: [] },
        agents: { parrot: { adapter: "command", ...unset, ...parrot } },
        prompt: "One.",
        output: "One.",
      },
      followUp: { prompt: "Two.", output: "One.Two." },
      fails: { run: "false" },
      endless: { run: "sleep 3600" },
      refused: { prompt: "No agent is named." },
    });
    for (const { name, run } of cases) await expect(run(), name).resolves.toBeUndefined();

    const [finished] = requests;
    const describeIt = () => server.client.workflow.getHandle(finished.requestId).describe();
    const { runId } = await describeIt();
    expect((await create().start(finished)).jobId).toBe(finished.requestId);
    expect(await describeIt()).toMatchObject({ runId, status: { name: "COMPLETED" } });
  });
});
