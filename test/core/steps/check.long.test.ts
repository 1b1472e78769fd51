import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { GIT_IDENTITY } from "../../../scripts/pin-release/stored.mjs";
import { lacks } from "../../support/programs.js";
import { alive, gate, kill, Project } from "../../support/project.js";
import { Terminal } from "../../support/terminal.js";
import { until } from "../../support/until.js";

/** An agent that keeps each prompt, with how it was started and its session. */
const agents = {
  scribe: {
    command: `(echo "fresh $PANEWARD_SESSION_ID"; cat) > prompt-$PANEWARD_ATTEMPT; echo "answer $PANEWARD_ATTEMPT"`,
    resume: `(echo "resumed $PANEWARD_SESSION_ID"; cat) > prompt-$PANEWARD_ATTEMPT; echo "answer $PANEWARD_ATTEMPT"`,
    env: { ACCOUNT_KEY: "made-up" },
  },
  forgetful: { command: "cat > prompt-$PANEWARD_ATTEMPT" },
};
const scribe = (check, more = {}) => ({ agent: "scribe", prompt: "Polish the brass.", check, ...more });
const projectOf = (tasks, options) => new Project({ agents, tasks }, options);
const checksOf = ({ attempts }) => attempts.map(({ check }) => check?.outcome ?? null);

/** The check of `a` leaves a daemon and waits, unless the file `quick` is there. */
async function inSlowCheck(check = {}, task = {}) {
  const run = `echo ran >> checks; [ -e quick ] && exit
    (sleep 600 >/dev/null 2>&1 & echo $! $$ > pids); ${gate("check")}`;
  const project = projectOf({
    a: { run: "echo ran >> work", check: { run, ...check }, ...task },
    b: { run: "true", needs: "a" },
  });
  const { done } = project.run();
  return { project, done, pids: (await project.written("pids")).split(" ").map(Number) };
}

describe("a task with a check", () => {
  test("is running until that passes, and only then lets its dependants start", async () => {
    const { project, done, pids } = await inSlowCheck();
    expect((await project.status()).tasks).toMatchObject([
      { status: "running", step: "check", attempts: [{ check: { outcome: null } }] },
      { status: "queued", step: null, check: null },
    ]);
    project.open("check");
    expect([(await done).code, pids.filter(alive)]).toEqual([0, []]);
  });

  test("just fails if it is a command, and shows the check's output", async () => {
    const project = projectOf({
      a: { run: "echo worked", check: "echo it is dull; exit 3" },
      b: { run: "true", needs: "a" },
    });
    const { code, json } = await project.run().done;
    expect([code, ...json.tasks]).toMatchObject([
      1,
      {
        error: { code: "check_failed", message: "Its check exited with code 3." },
        attempts: [{ check: { outcome: "failed", exitCode: 3 } }],
      },
      { status: "skipped" },
    ]);
    expect((await project.cli(["status"])).stdout).toContain("it is dull");
  });

  test("is not checked after work that failed, and spends its retries on a failed check", async () => {
    const run = "[ $PANEWARD_ATTEMPT != 1 ]";
    const project = projectOf({ a: { run, check: "[ $PANEWARD_ATTEMPT = 3 ]", retries: 2 } });
    expect(checksOf((await project.run().done).json.tasks[0])).toEqual([null, "failed", "succeeded"]);
  });

  test("fails if the check cannot be started", async () => {
    const { json } = await projectOf({ a: { run: "true", check: ["no-such-checker"] } }).run().done;
    expect(json.tasks[0].error).toMatchObject({
      code: "check_failed",
      message: expect.stringContaining("no-such-checker"),
    });
  });

  test("is checked in its worktree, with its result and variables but not its agent's", async () => {
    const check = `[ -e prompt-1 ] && echo "$(cat "$PANEWARD_RESULT") $OWN [$ACCOUNT_KEY]" > "$HOME/seen"`;
    const project = projectOf(
      { a: scribe(check, { worktree: true, env: { OWN: "mine" } }) },
      { env: GIT_IDENTITY },
    );
    for (const args of [["init"], ["commit", "--allow-empty", "-m", "Start"]])
      execFileSync("git", args, { cwd: project.dir, env: project.env, stdio: "pipe" });
    await project.run().done;
    expect([project.read("../home/seen"), project.read("prompt-1")]).toEqual(["answer 1 mine []\n", ""]);
  });

  test("is checked once its children have ended, and a child's failed check is its parent's news", async () => {
    const project = projectOf({
      a: { run: "paneward add late -- sh child.sh", check: "test -e made" },
      b: "paneward add kid --wait --check 'exit 4' -- true",
    });
    project.write("child.sh", `${gate("child")}; touch made`);
    const { done } = project.run();
    await project.event("worker.ended", { taskId: "a" });
    expect((await project.task("a")).waiting.on).toBe("children");
    project.open("child");
    const ended = Object.fromEntries(
      (await done).json.tasks.map(({ id, error }) => [id, error?.code ?? null]),
    );
    expect(ended).toEqual({ a: null, late: null, b: "exit_code", kid: "check_failed" });
  });

  test.each([
    ["passes", "true", true],
    ["fails", "false", false],
  ])("keeps its children for the check, and beyond it only if that %s", async (_, verdict, stays) => {
    const check = `kill -0 $(cat pid) && echo up > seen && ${verdict}`;
    const project = projectOf({ a: { run: "sleep 600 & echo $! > pid", keepChildren: true, check } });
    await project.run().done;
    expect([project.read("seen"), alive(Number(project.read("pid")))]).toEqual(["up\n", stays]);
  });
});

describe("an agent whose check fails", () => {
  test("gets the end of the output as its next turn in the same session", async () => {
    const check = "seq 100000; printf '\\033[31mstill dull\\n```\\n'; [ $PANEWARD_ATTEMPT = 2 ]";
    const project = projectOf({ a: scribe(check) });
    const [task] = (await project.run().done).json.tasks;
    expect(task).toMatchObject({ status: "succeeded", result: "answer 2", check: { round: 1, rounds: 3 } });
    const prompt = project.read("prompt-2");
    expect(prompt.split("\n")[0]).toBe(`resumed ${task.attempts[0].sessionId}`);
    expect(prompt).toContain("100000\nstill dull\n```\n````");
    expect(prompt).not.toMatch(/Polish|\n5000\n/);
  });

  test("has each round and its check in its logs, whether they are followed or read afterwards", async () => {
    const run = `printf "look $PANEWARD_ATTEMPT"; ${gate("check")}; [ $PANEWARD_ATTEMPT = 2 ]`;
    const project = projectOf({ a: scribe(run) });
    project.run();
    await project.event("step.started");
    const follower = project.start(["logs", "a", "--follow"]);
    await until("the running check is shown", () => follower.output().includes("look 1"));
    project.open("check");
    const { stdout } = await follower.done;
    expect(stdout).toMatch(/answer 1\n.*look 1\n.*code 1.*answer 2\n.*look 2\n.*passed/s);
    expect((await project.cli(["logs", "a"])).stdout).toBe(stdout);
    expect((await project.cli(["logs", "a", "--raw"])).stdout).toBe("answer 2\n");
  });

  test.skipIf(lacks("tmux"))("has its step, its round and the check's output on the dashboard", async () => {
    const project = projectOf({ a: scribe(`[ $PANEWARD_ATTEMPT = 2 ] && echo looking && ${gate("check")}`) });
    project.run();
    await project.event("step.started", { attempt: 2 });
    await new Terminal(project, ["watch"], { size: [120, 30] }).shows(/checking, round 1 of 3: looking/);
    expect((await project.cli(["status"])).stdout).toContain("checking, round 1 of 3");
  });

  test("gets its prompt again too, if it cannot resume", async () => {
    const project = projectOf({ a: scribe("echo dull; [ -e prompt-2 ]", { agent: "forgetful" }) });
    await project.run().done;
    expect(project.read("prompt-2")).toMatch(/^Polish the brass\..*exited with code 1.*\ndull\n/s);
  });

  test("fails after its rounds, and has them all again when it is revised", async () => {
    const project = projectOf({ a: scribe({ run: "false", rounds: 1 }) });
    const [task] = (await project.run().done).json.tasks;
    expect([checksOf(task), task.error.code]).toEqual([["failed", "failed"], "check_failed"]);
    const [revised] = (await project.cli(["revise", "a", "Use a cloth.", "--json"])).json.tasks;
    expect([checksOf(revised).length, revised.error.code]).toEqual([4, "check_failed"]);
    expect(project.read("prompt-3")).toMatch(/^resumed \S+\nUse a cloth\.$/);
    expect(project.read("prompt-4")).toContain("its check exited with code 1");
  });

  test("has its rounds counted across the deaths of runner and keeper", async () => {
    const run = `echo $PANEWARD_ATTEMPT >> checks; [ $PANEWARD_ATTEMPT != 2 ] || ${gate("check")}; false`;
    const project = projectOf({ a: scribe({ run, rounds: 2 }) });
    const { done } = project.run();
    await until("the second check runs", () => project.read("checks") === "1\n2\n");
    await kill((await project.event("runner.started")).data.pid);
    await project.event("runner.started", {}, { nth: 2 });
    await kill((await project.event("keeper.started")).data.pid);
    await until("it runs again", () => project.read("checks") === "1\n2\n2\n");
    project.open("check");
    expect(checksOf((await done).json.tasks[0])).toEqual(["failed", "failed", "failed"]);
  });

  test("reads a message that comes during its check first, and spends no round on that", async () => {
    const project = projectOf({ a: scribe("echo $$ > pid; [ -e prompt-2 ] || sleep 600") });
    const { done } = project.run();
    await project.written("pid");
    await project.cli(["steer", "a", "And the silver."]);
    const [task] = (await done).json.tasks;
    expect([checksOf(task), task.check.round]).toEqual([["cancelled", "succeeded"], 0]);
  });
});

describe("a running check", () => {
  test("is ended by cancel, and its task is not a success", async () => {
    const { project, done, pids } = await inSlowCheck();
    await project.cli(["cancel", "a"]);
    const statuses = (await done).json.tasks.map(({ status }) => status);
    expect([statuses, pids.filter(alive)]).toEqual([["cancelled", "skipped"], []]);
  });

  test("is ended by cancel when neither its runner nor its keeper is left", async () => {
    const project = projectOf({ a: { run: "true", check: "echo $$ > pid; exec sleep 600" } });
    await project.run(["--detach"]).done;
    const pid = Number(await project.written("pid"));
    for (const who of ["runner", "keeper"]) await kill((await project.event(`${who}.started`)).data.pid);
    await project.cli(["cancel"]);
    expect([alive(pid), (await project.task("a")).status]).toEqual([false, "cancelled"]);
  });

  test("is ended by retry --force, which does the work again", async () => {
    const { project, done, pids } = await inSlowCheck();
    project.write("quick", "");
    await project.cli(["retry", "a", "--force"]);
    expect([(await done).code, project.read("work"), pids.filter(alive)]).toEqual([0, "ran\nran\n", []]);
  });

  test("fails at its timeout", async () => {
    const { done, pids } = await inSlowCheck({ timeout: "2s" });
    expect([(await done).json.tasks[0].error, pids.filter(alive)]).toMatchObject([
      { code: "check_failed", message: expect.stringContaining("timed out after 2") },
      [],
    ]);
  });

  test("outlives the runner, and is not started again", async () => {
    const { project, done } = await inSlowCheck();
    await kill((await project.event("runner.started")).data.pid);
    await project.event("runner.started", {}, { nth: 2 });
    project.open("check");
    expect([(await done).code, project.read("checks"), project.read("work")]).toEqual([0, "ran\n", "ran\n"]);
  });

  test("is ended and repeated after its keeper's death, and the work is not", async () => {
    const { project, done, pids } = await inSlowCheck({}, { rerun: false });
    project.write("quick", "");
    await kill((await project.event("keeper.started")).data.pid);
    expect([(await done).code, pids.filter(alive)]).toEqual([0, []]);
    expect([project.read("checks"), project.read("work")]).toEqual(["ran\nran\n", "ran\n"]);
  });
});
