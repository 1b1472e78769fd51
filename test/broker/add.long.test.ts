import { expect, test } from "vitest";
import { workerAddress } from "../../src/broker/client.js";
import { createHookApi } from "../../src/broker/hook-api.js";
import { alive, attemptsOf, gate, kill } from "../support/project.js";
import { Tmux } from "../support/tmux.js";
import { until } from "../support/until.js";
import { puppet, puppetAgent, Stage } from "./stage.js";

const ASKER = ["--", "sh", "-c", 'paneward done "$(paneward ask Colour?)"'];

async function leading(team = { concurrency: 1, tasks: { lead: puppet("lead") } }) {
  const stage = await Stage.open(team);
  return { stage, lead: await stage.worker("lead") };
}

test("with concurrency 1, nested waits print each child's result", async () => {
  const run = 'paneward done "$(paneward add kid --wait -- paneward add deep --wait -- echo hello)"';
  const stage = await Stage.open({ concurrency: 1, tasks: { lead: run } });
  expect(await stage.finished()).toMatchObject({
    status: "succeeded",
    tasks: [{ result: "hello" }, { parent: "lead" }, { parent: "kid" }],
  });
});

test("two parents that give one name each get their own child, its needs and its result", async () => {
  const parent = (who) =>
    `paneward add build -- paneward done ${who}; paneward done "$(paneward add test --needs build --wait -- echo ${who})"`;
  const stage = await Stage.open({ tasks: { a: parent("a"), b: parent("b") } });
  const { tasks } = await stage.finished();
  expect(tasks.slice(0, 2)).toMatchObject([{ result: "a" }, { result: "b" }]);
  for (const id of ["a", "b"]) {
    const [build, test] = stage.events("task.added", { parent: id }).map(({ data }) => data.plan);
    expect(test.needs).toEqual([build.id]);
  }
});

test("a later attempt finds a child by its name, although a team's task has that id", async () => {
  const run = `if [ $PANEWARD_ATTEMPT = 1 ]; then paneward add test -- echo mine; exit 1; fi
    paneward done "$(paneward add test --wait)"`;
  const stage = await Stage.open({ tasks: { lead: { run, retries: 1 }, test: "echo theirs" } });
  expect((await stage.finished()).tasks).toMatchObject([
    { result: "mine" },
    { id: "test", parent: null },
    { id: "lead.test", parent: "lead" },
  ]);
});

test("a child works in the caller's folder, with its parent's variables", async () => {
  const run = `cd sub; paneward done "$(paneward add kid --wait -- sh -c 'echo $PWD $WHO $PANEWARD_TASK_ID')"`;
  const stage = new Stage({ env: { WHO: "team" }, tasks: { lead: { run, env: { WHO: "lead" } } } });
  stage.write("sub/file", "");
  expect((await stage.run().done).json.tasks[0].result).toBe(`${stage.path("sub")} lead kid`);
});

test("a child may be an agent with a prompt file, a timeout, a mode and a sibling to wait for", async () => {
  const { stage, lead } = await leading({
    agents: { echo: { command: "cat" } },
    tasks: { lead: puppet("lead") },
  });
  stage.write("prompt.md", "Say $this.");
  await lead("add", "first", "--", "true").done;
  const flags = [
    "--prompt-file",
    "prompt.md",
    "--needs",
    "first",
    "--timeout",
    "1h",
    "--approval-mode",
    "manual",
  ];
  expect((await lead("add", "kid", "--wait", "--agent", "echo", ...flags).done).stdout).toContain(
    "Say $this.",
  );
  expect(stage.events("task.added")[1].data.plan).toMatchObject({
    needs: ["first"],
    timeoutMs: 3600_000,
    approvalMode: "manual",
  });
});

test("waiting for a child that fails exits 1, with its output, error and remedy", async () => {
  const { lead } = await leading();
  expect(await lead("add", "kid", "--wait", "--", "sh", "-c", "echo half; exit 5").done).toMatchObject({
    code: 1,
    stdout: "half\n",
    stderr: expect.stringMatching(/Exited with code 5.*paneward retry kid --run r1/s),
  });
});

test("a child that is not well defined is refused as bad usage", async () => {
  const { stage, lead } = await leading();
  for (const args of [
    ["kid"],
    ["../kid", "true"],
    ["kid", "--prompt", "x", "true"],
    ["kid", "--timeout", "soon", "true"],
  ]) {
    expect([args, (await lead("add", ...args).done).code]).toEqual([args, 3]);
  }
  expect(stage.events("task.added")).toEqual([]);
});

test("a parent that loses its pane finds its child again, which ran once", async () => {
  const tmux = new Tmux();
  const run = `paneward done "$(paneward add kid --wait -- sh -c "${gate("kid")}; echo whole")"`;
  const stage = await Stage.open({ surface: "tmux", tasks: { lead: run } }, { env: tmux.env });
  await Promise.all([stage.event("child.awaited"), stage.event("worker.started", { taskId: "kid" })]);
  tmux.call("kill-pane", "-t", stage.events("surface.spawned", { taskId: "lead" })[0].data.paneId);
  await stage.event("child.awaited", { attempt: 2 });
  stage.open("kid");
  const status = await stage.finished();
  expect(attemptsOf(status)).toEqual({ lead: ["tmux:lost", "headless:succeeded"], kid: ["tmux:succeeded"] });
  expect(status.tasks[0].result).toBe("whole");
});

test("a wait outlives its runner, and a child that was only queued starts under the next", async () => {
  const { stage, lead } = await leading();
  await lead("add", "first", "--", "sh", "-c", gate("first")).done;
  const waiting = lead("add", "kid", "--wait", "--", "echo", "hello");
  await stage.event("worker.started", { taskId: "first" });
  await stage.killRunner();
  await until("it says why it waits", () => waiting.output().includes("has no runner"));
  stage.open("first");
  await stage.ok("resume", "--detach");
  expect(await waiting.done).toMatchObject({ code: 0, stdout: "hello\n" });
});

test("a parent whose wait is killed has its slot back, and cancelling it ends its child", async () => {
  const { stage, lead } = await leading();
  const waiting = lead("add", "kid", "--wait", "--", "sh", "-c", gate("kid"));
  const { pid } = (await stage.event("worker.started", { taskId: "kid" })).data;
  await kill(waiting.child.pid);
  await stage.event("child.returned", { ended: false });
  expect((await stage.task("lead")).status).toBe("running");
  await stage.ok("cancel", "lead");
  expect([(await stage.finished()).tasks.map(({ status }) => status), alive(pid)]).toEqual([
    ["cancelled", "cancelled"],
    false,
  ]);
});

test("in a command's task, a child's question is printed and the wait goes on", async () => {
  const { lead } = await leading();
  const waiting = lead("add", "kid", "--wait", ...ASKER);
  await until("the question is shown", () => /Colour\?.*paneward answer q1/s.test(waiting.output()));
  expect((await lead("answer", "q1", "teal").done).code).toBe(0);
  expect(await waiting.done).toMatchObject({ code: 0, stdout: "teal\n" });
});

test("in an agent's task, a child's question ends the wait with exit 2 and how to go on", async () => {
  const { lead } = await leading(puppetAgent);
  expect(await lead("add", "kid", "--wait", ...ASKER).done).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Colour\?.*paneward answer q1.*paneward add kid --wait/s),
  });
  await lead("answer", "q1", "teal").done;
  expect(await lead("add", "kid", "--wait").done).toMatchObject({ code: 0, stdout: "teal\n" });
});

test("an agent whose turn has ended gets its child's question as a turn; left alone, the operator sees it", async () => {
  const { stage, lead } = await leading(puppetAgent);
  const hooks = createHookApi(workerAddress(await stage.envOf("lead")));
  const endTurn = () => hooks.endTurn(null, { text: "Done.", backgroundTasks: 0 });
  await lead("add", "kid", ...ASKER).done;
  expect(await endTurn()).toMatch(/Colour\?.*end your turn again/s);
  const next = endTurn();
  expect((await stage.task("kid")).waiting).toMatchObject({ needsPerson: true, message: "Asks: Colour?" });
  await stage.ok("answer", "q1", "teal");
  expect(await next).toMatch(/"kid" has ended: succeeded.*teal/s);
});

test("`cancel` of a parent returns only once its children are gone too", async () => {
  const { stage, lead } = await leading({ tasks: { lead: puppet("lead") } });
  await lead("add", "kid", "--", "sh", "-c", `trap '' TERM; echo $$ > up; ${gate("never")}`).done;
  const kid = Number(await stage.written("up"));
  await stage.ok("cancel", "lead");
  expect(alive(kid)).toBe(false);
});

test("a parent retries its child by name, gives it new work, and lets an optional one fail", async () => {
  const { stage, lead } = await leading({ concurrency: 1, tasks: { lead: puppet("lead"), bad: "true" } });
  expect((await lead("add", "bad", "--wait", "--", "cat", "fixed").done).code).toBe(1);
  expect((await lead("retry", "bad", "--json").done).json.children).toMatchObject([
    { id: "lead.bad", status: "failed" },
  ]);
  stage.write("fixed", "mended\n");
  expect(await lead("retry", "bad").done).toMatchObject({ code: 0, stdout: "mended\n" });

  await lead("add", "worse", "--wait", "--", "false").done;
  expect(await lead("add", "worse", "--wait", "--", "echo", "better").done).toMatchObject({
    code: 0,
    stdout: "better\n",
  });
  expect((await lead("add", "extra", "--optional", "--wait", "--", "false").done).code).toBe(1);
  stage.open("lead");
  const { status, tasks } = await stage.finished();
  expect([status, tasks.at(-1)]).toMatchObject(["succeeded", { status: "failed", optional: true }]);
});

test("a failed agent child takes a new prompt from a file, and is only found once that file has gone", async () => {
  const { stage, lead } = await leading({
    agents: { picky: { command: "grep good" } },
    tasks: { lead: puppet("lead") },
  });
  const add = (file) => lead("add", "kid", "--wait", "--agent", "picky", "--prompt-file", file).done;
  stage.write("prompt.md", "bad");
  expect([(await add("prompt.md")).code, (await add("gone.md")).code]).toEqual([1, 1]);
  stage.write("prompt.md", "good");
  expect(await add("prompt.md")).toMatchObject({ code: 0, stdout: "good\n" });
  expect((await stage.task("kid")).attempts).toHaveLength(2);
});
