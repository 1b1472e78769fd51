import { expect, test } from "vitest";
import { alive, attemptsOf, gate, kill, Project } from "../support/project.js";
import { Tmux } from "../support/tmux.js";
import { until } from "../support/until.js";
import { puppet, Stage } from "./stage.js";

const AUTO = { approvals: { mode: "auto" } };
const holdScript = (script) => ["hold", "--key", "k", "--", "sh", "-c", script];

async function withWorker(team = {}) {
  const stage = await Stage.open({ tasks: { t: puppet("t") }, ...team });
  return { stage, worker: await stage.worker("t") };
}

/** Runs a script as task t in a pane. `losePane` closes it. */
async function inPane(run, team = {}) {
  const tmux = new Tmux();
  const stage = await Stage.open({ surface: "tmux", tasks: { t: run }, ...team }, { env: tmux.env });
  const { data } = await stage.event("surface.spawned");
  return { stage, losePane: () => tmux.call("kill-pane", "-t", data.paneId) };
}

test("run, status and approvals show the exact call made harmless, and it runs only once approved", async () => {
  const project = new Project({
    tasks: { t: { run: ["paneward", ...holdScript("touch ran # \x1b[2J\rsafe")] } },
  });
  const run = project.start(["run", "--run-id", "r1"]);
  await until("the call is shown", () => run.output().includes("paneward deny"));
  for (const shown of [
    run.output(),
    (await project.cli(["status"])).stdout,
    (await project.cli(["approvals"])).stdout,
  ]) {
    expect(shown).toContain("sh -c 'touch ran # \\x1b[2J\\x0dsafe'");
    expect(shown).toContain("paneward approve a1 --run r1");
    expect(shown).not.toMatch(/[\x1b\r]/);
  }
  expect([(await project.task("t")).status, project.events("approval.claimed")]).toEqual(["waiting", []]);
  expect((await project.cli(["approve", "a1"])).stdout).toBe("Approved a1.\n");
  expect([(await run.done).code, project.events("approval.executed", { exitCode: 0 }).length]).toEqual([
    0, 1,
  ]);
});

test.each([
  { command: ["deny", "a1", "--reason", "Not today."], code: 1, says: "was denied: Not today." },
  { command: ["steer", "t", "Stop."], code: 2, says: "was superseded" },
  { command: ["cancel", "t"], code: 2, says: "was cancelled" },
])("after $command.0, hold exits $code and has not run its command", async ({ command, code, says }) => {
  const { stage, worker } = await withWorker({ tasks: { t: puppet("t"), other: gate("other") } });
  // Without the attempt's marker, it outlives the cancel and so can tell of it.
  const { PANEWARD_TOKEN, PANEWARD_SOCKET, PANEWARD_RUN_DIR } = await stage.envOf("t");
  const held = stage.start(holdScript("touch ran"), {
    env: { PANEWARD_TOKEN, PANEWARD_SOCKET, PANEWARD_RUN_DIR },
  });
  await stage.event("approval.requested");
  expect((await worker("hold", "--key", "k", "--", "true").done).stderr).toContain(
    "already stands for another call",
  );
  await stage.ok(...command);
  expect(await held.done).toMatchObject({ code, stderr: expect.stringContaining(says) });
  expect(stage.events("approval.claimed")).toEqual([]);
});

test("a call expires with exit 2, having outlasted its task's timeout", async () => {
  const run = "paneward hold --key k; paneward done $?";
  const stage = await Stage.open({
    approvals: { expireAfter: "12s" },
    tasks: { t: { run, timeout: "10s" } },
  });
  expect((await stage.finished()).tasks).toMatchObject([{ status: "succeeded", result: "2" }]);
});

test("a command's exit code and both outputs are passed on, then replayed without running it", async () => {
  const { stage, worker } = await withWorker(AUTO);
  const hold = holdScript("echo >> ran; seq 100000; echo oops > /dev/stderr; exit 7");
  const [first, second] = [await worker(...hold).done, await worker(...hold).done];
  expect([first.code, first.stdout.split("\n").length, first.stderr]).toEqual([7, 100_001, "oops\n"]);
  expect(second).toMatchObject({
    code: 7,
    stdout: first.stdout,
    stderr: expect.stringMatching(/already run.*\noops\n$/),
  });
  expect((await worker("hold", "--json", ...hold.slice(1)).done).json).toMatchObject({
    exitCode: 7,
    replayed: true,
  });
  expect(stage.read("ran")).toBe("\n");
});

test.each([
  { argv: ["no-such-program"], code: 127 },
  { argv: ["sh", "-c", "kill -9 $$"], code: 137 },
])("$argv gives $code, as in a shell", async ({ argv, code }) => {
  const { worker } = await withWorker(AUTO);
  expect((await worker("hold", "--key", "k", "--", ...argv).done).code).toBe(code);
});

test("neither a reader that leaves nor a background process keeps the outcome from being recorded", async () => {
  const run = [
    "paneward hold --key head -- seq 200000 | head -1",
    `paneward hold --key daemon -- sh -c "(${gate("daemon")}; echo late; echo alive > lived) &"`,
    gate("t"),
  ].join("\n");
  const stage = await Stage.open({ ...AUTO, tasks: { t: run } });
  await stage.event("approval.executed", { exitCode: 0 }, { nth: 2 });
  stage.open("daemon");
  expect(await stage.written("lived")).toBe("alive");
});

test("a second process waits for the one that has the claim, and gets its outcome", async () => {
  const { stage, worker } = await withWorker(AUTO);
  const hold = holdScript(`echo >> ran; ${gate("command")}; echo out`);
  worker(...hold);
  await stage.event("approval.claimed");
  const second = worker(...hold);
  await until("the second waits", () => second.output().includes("Waiting for its outcome"));
  stage.open("command");
  expect([await second.done, stage.read("ran")]).toMatchObject([{ code: 0, stdout: "out\n" }, "\n"]);
});

test("when the claimer is stopped, so is its command, which is held again with its outcome unknown", async () => {
  const { stage, worker } = await withWorker(AUTO);
  const hold = holdScript(`echo $$ > pid; ${gate("command")}`);
  const first = worker(...hold);
  const pid = Number(await stage.written("pid"));
  await kill(first.child.pid, "SIGTERM");
  await until("the command is gone", () => !alive(pid));
  const second = worker(...hold);
  await stage.event("approval.requested", { repeats: "a1" });
  await stage.ok("deny", "a2");
  expect(await second.done).toMatchObject({ code: 1, stderr: expect.stringContaining("outcome is unknown") });
  expect(stage.events("approval.claimed")).toHaveLength(1);
});

test("a pending call survives a lost pane: the headless attempt joins it, and runs it once", async () => {
  const { stage, losePane } = await inPane("paneward hold --key k -- sh -c 'echo $PANEWARD_SURFACE >> ran'");
  await stage.event("approval.requested");
  losePane();
  await stage.event("inbox.joined", { attempt: 2 });
  await stage.ok("approve", "a1");
  expect(attemptsOf(await stage.finished())).toEqual({ t: ["tmux:lost", "headless:succeeded"] });
  expect([stage.read("ran"), stage.events("approval.requested").length]).toEqual(["headless\n", 1]);
});

test("after a lost pane, a finished command is replayed and one that was cut off is not rerun unasked", async () => {
  const run = [
    "paneward hold --key one -- sh -c 'echo one >> ran; echo v7' >> seen",
    `paneward hold --key two -- sh -c "echo two >> ran; echo > begun; ${gate("two")}"`,
  ].join("\n");
  const { stage, losePane } = await inPane(run, AUTO);
  await until("the second command has begun", () => stage.read("begun"));
  losePane();
  await stage.event("approval.requested", { id: "a3", repeats: "a2" });
  expect([stage.read("ran"), stage.read("seen")]).toEqual(["one\ntwo\n", "v7\nv7\n"]);
  expect((await stage.cli(["approvals", "--status", "pending"])).stdout).toContain("outcome is unknown");
  stage.open("two");
  await stage.ok("approve", "a3");
  expect([(await stage.finished()).status, stage.read("ran")]).toEqual(["succeeded", "one\ntwo\ntwo\n"]);
});
