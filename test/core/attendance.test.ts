import { describe, expect, test } from "vitest";
import { ScriptedRun } from "../support/scripted-run.js";

const TASK = { agent: "claude", prompt: "Go." };
const teamOf = (keys, more = {}) =>
  new ScriptedRun({ tasks: { t: { ...TASK, ...keys }, ...more.tasks }, ...more.team });
const attendances = (run) =>
  run
    .events("task.started")
    .filter(({ taskId }) => taskId === "t")
    .map(({ data }) => data.attended ?? null);

function start(run, id = "t") {
  run.report(id, "worker.started", { pid: 1, startTime: "1", boot: "b", surface: "headless" });
  run.report(id, "agent.session", { sessionId: "s", recordFile: null });
}

function answer(run, result) {
  run.report("t", "agent.working");
  run.report("t", "agent.turn_ended", { result, backgroundTasks: 0 });
}

function ended(ending, more) {
  const run = teamOf({ retries: ending === "failed" ? 0 : 3 }, more);
  start(run);
  if (ending === "failed") run.fail("t", null);
  else run.report("t", "worker.completed", { exitCode: 0, result: "First." });
  return run;
}

describe("an interactive task", () => {
  test("waits between turns, and holds its dependants back until it is finished", () => {
    const run = teamOf({ interactive: true }, { tasks: { next: { run: "true", needs: "t" } } });
    start(run);
    answer(run, "One.");
    expect(run.task("t")).toMatchObject({
      status: "waiting",
      waiting: { on: "person", remedy: expect.stringContaining("open t") },
    });
    run.report("t", "agent.working");
    run.ask("finish", { task: "t" });
    run.restart();
    expect(run.running()).toEqual(["t"]);
    answer(run, "Two.");
    expect(run.task("t")).toMatchObject({ status: "succeeded", result: "Two." });
    expect(run.running()).toEqual(["next"]);
  });

  test.each([
    ["between turns", true, "silent"],
    ["in a turn", false, "prompted"],
  ])("that loses its keeper %s comes back for its person", (_when, isIdle, attendance) => {
    const run = teamOf({ interactive: true });
    start(run);
    answer(run, "One.");
    if (!isIdle) run.report("t", "agent.working");
    run.report("t", "worker.lost", { cause: "keeper-died" });
    expect(attendances(run)).toEqual(["prompted", attendance]);
    if (!isIdle) return;
    run.ask("finish", { task: "t" });
    expect(run.task("t")).toMatchObject({ status: "succeeded", result: "One." });
  });

  test("with no prompt is given none", () => {
    expect(attendances(new ScriptedRun({ tasks: { t: { agent: "pi", interactive: true } } }))).toEqual([
      "silent",
    ]);
  });
});

test.each([
  ["agent.typed", "pane-closed", "prompted"],
  ["agent.interrupted", "pane-closed", "silent"],
  ["agent.interrupted", "keeper-died", null],
  ["agent.replied", "pane-closed", null],
])("an ordinary task with %s that is lost to %s goes on as %s", (type, cause, attendance) => {
  const run = teamOf({});
  start(run);
  run.report("t", type, { source: "prompt" });
  run.report("t", "worker.lost", { cause });
  expect(attendances(run)).toEqual([null, attendance]);
});

describe("an ended task", () => {
  test.each(["succeeded", "failed"])(
    "that had %s, and is opened and left without a prompt, ends as it had",
    (ending) => {
      const run = ended(ending, { tasks: { next: { run: "true", needs: "t" } } });
      const { status, result, error } = run.task("t");
      for (const leave of [
        () => run.ask("finish", { task: "t" }),
        () => run.ask("cancel", { task: "t" }),
        () => run.fail("t", "rate_limit"),
      ]) {
        run.ask("open", { task: "t", move: false });
        start(run);
        expect(run.task("t")).toMatchObject({ status: "waiting", result });
        leave();
        expect(run.task("t")).toMatchObject({ status, error, result });
        expect(run.task("next").status).toBe(ending === "failed" ? "skipped" : "running");
      }
    },
  );

  test("that had failed, and is mended by hand, lets its dependants run", () => {
    const run = ended("failed", { tasks: { next: { run: "true", needs: "t" } } });
    run.ask("open", { task: "t", move: false });
    start(run);
    answer(run, "Mended.");
    run.ask("finish", { task: "t" });
    expect(run.task("t")).toMatchObject({ status: "succeeded", result: "Mended." });
    expect(run.running()).toEqual(["next"]);
  });

  test("is opened although every slot is taken", () => {
    const run = ended("succeeded", { tasks: { other: "true" }, team: { concurrency: 1 } });
    run.ask("open", { task: "t", move: false });
    expect(attendances(run)).toEqual([null, "silent"]);
  });

  test("is revised once by a request that is sent twice, and is not retried afresh when that fails", () => {
    const run = ended("succeeded");
    const revise = () => run.ask("revise", { task: "t", text: "More.", afterAttempt: 1 });
    revise();
    revise();
    start(run);
    run.fail("t", null);
    revise();
    expect(run.task("t")).toMatchObject({ status: "failed", result: "First.", attempts: [{}, {}] });
  });

  test("is not reopened while a follow-up is in its conversation", () => {
    const run = ended("succeeded", { tasks: { more: { followUp: "t", prompt: "More." } } });
    expect(() => run.ask("open", { task: "t", move: false })).toThrow("going on in more");
  });
});
