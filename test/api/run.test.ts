import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createSurfaceController, listRuns, openRun, PanewardError, startRun } from "../../dist/index.js";
import { gate, Project } from "../support/project.js";
import { LIBRARY, runModule, start } from "./support.js";

const waiting = { tasks: { a: `echo up > up; ${gate("a")}` } };
const statuses = ({ tasks }) => Object.fromEntries(tasks.map(({ id, status }) => [id, status]));

describe.each([{ detached: false }, { detached: true }])("detached: $detached", ({ detached }) => {
  test("runs a team file, and gives its events in order", async () => {
    const project = new Project({ tasks: { a: "echo hello", b: { run: "exit 7", needs: "a" } } });
    const run = await start(project, { detached });
    const events = [];
    for await (const event of run.events()) events.push(event);
    expect(events).toEqual(project.events());
    expect(events.at(-1)).toMatchObject({ type: "run.finished", data: { status: "failed" } });
    expect(statuses(await run.wait())).toEqual({ a: "succeeded", b: "failed" });
    expect(run.lastOutput("a")).toEqual(["hello"]);
    expect(project.events("runner.started")[0].data.pid === process.pid).toBe(!detached);
  });

  test("takes tasks until it is sealed", async () => {
    const project = new Project();
    const run = await start(project, { detached, team: { env: { WORD: "kept" } }, keepOpen: true });
    expect(await run.add("a", "echo $WORD > a")).toBe(true);
    expect(await run.add("a", "exit 1")).toBe(false);
    await project.event("task.succeeded");
    await run.add("b", ["cp", "a", "b"]);
    await run.add("c", { run: "cp b c", needs: "b" });
    await expect(run.add("d", { run: "true", needs: "x" })).rejects.toBeInstanceOf(PanewardError);
    expect(await run.seal()).toBe(true);
    expect(statuses(await run.wait())).toEqual({ a: "succeeded", b: "succeeded", c: "succeeded" });
    expect(project.read("c")).toBe("kept\n");
    await expect(run.add("late", "true")).rejects.toMatchObject({ code: "run_ended" });
  });

  test("an aborted signal cancels the run", async () => {
    const project = new Project();
    const abort = new AbortController();
    const run = await start(project, { detached, team: waiting, signal: abort.signal });
    await project.written("up");
    abort.abort();
    expect((await run.wait()).status).toBe("cancelled");
  });

  test("the process prints nothing, handles no signal, and exits by itself", async () => {
    const { done } = runModule(
      new Project(),
      "main.mjs",
      `import assert from "node:assert/strict";
       const listeners = () => process.eventNames().map((name) => [name, process.listenerCount(name)]);
       const [before, env] = [listeners(), { ...process.env }];
       const { startRun } = await import("${LIBRARY}");
       const run = await startRun({ team: { tasks: { a: "echo a", b: { run: "echo b", tty: true } } }, detached: ${detached} });
       assert.deepEqual(listeners(), before);
       for await (const _ of run.events()) break;
       assert.equal((await run.wait()).status, "succeeded");
       assert.deepEqual([listeners(), { ...process.env }], [before, env]);`,
    );
    expect(await done).toEqual({ code: 0, stdout: "", stderr: "" });
  });

  test("a process that leaves exits, and another opens the run and sees it through", async () => {
    const project = new Project(waiting);
    const source = `import { existsSync } from "node:fs";
      import { setTimeout as pause } from "node:timers/promises";
      import { startRun } from "${LIBRARY}";
      const run = await startRun({ runId: "r1", detached: ${detached} });
      while (!existsSync("up")) await pause(20);
      run.leave();`;
    expect(await runModule(project, "main.mjs", source).done).toMatchObject({ code: 0 });
    const run = openRun({ cwd: project.dir, env: project.env });
    expect(run.status().status).toBe(detached ? "running" : "interrupted");
    if (!detached) await run.resume();
    project.open("a");
    expect(await run.wait()).toMatchObject({ status: "succeeded", tasks: [{ attempts: [{ attempt: 1 }] }] });
  });
});

test("importing starts nothing", async () => {
  const project = new Project();
  const { done } = runModule(
    project,
    "main.mjs",
    `import { createHook } from "node:async_hooks";
     const made = new Set();
     createHook({ init: (_, type) => made.add(type) }).enable();
     await import("${LIBRARY}");
     await import("${LIBRARY.replace("index.js", "testing.js")}");
     const started = [...made].filter((type) => /PROCESS|PIPESERVER|PIPECONNECT|TCP|SIGNAL|Timeout|FSEVENT|WORKER/.test(type));
     console.log(JSON.stringify(started));`,
  );
  expect(await done).toEqual({ code: 0, stdout: "[]\n", stderr: "" });
  expect(existsSync(project.path(".paneward"))).toBe(false);
});

test("two runs in one process share nothing", async () => {
  const project = new Project();
  const team = { tasks: { a: `echo "$WORD" > "$PANEWARD_RUN_ID"; ${gate("a")}` } };
  const [one, two] = await Promise.all(
    ["one", "two"].map((runId) => start(project, { team, runId, env: { ...project.env, WORD: runId } })),
  );
  expect([await project.written("one"), await project.written("two")]).toEqual(["one", "two"]);
  await one.cancel();
  await one.wait();
  project.open("a");
  await two.wait();
  const ended = listRuns({ cwd: project.dir, env: {} }).map(({ runId, status }) => `${runId} ${status}`);
  expect(ended.sort()).toEqual(["one cancelled", "two succeeded"]);
});

test("a run goes on in this process after leave, resume and retry", async () => {
  const project = new Project();
  const run = await start(project, { team: { tasks: { a: `${waiting.tasks.a}; test -e fixed` } } });
  await project.written("up");
  run.leave();
  expect((await run.wait()).status).toBe("interrupted");
  await run.resume();
  project.open("a");
  expect((await run.wait()).status).toBe("failed");
  project.write("fixed", "");
  await run.retry("a");
  await run.resume();
  const types = [];
  for await (const { type } of run.events()) types.push(type);
  expect(types.filter((type) => type === "run.finished")).toHaveLength(2);
  expect((await run.wait()).status).toBe("succeeded");
});

const provider = { name: "mine", open() {}, inspect() {}, close() {} };

test.each([
  [{ team: { tasks: { a: { rnu: "true" } } } }, 'Did you mean "run"?'],
  [{ team: waiting, file: "team.yaml" }, "both"],
  [waiting, 'no option "tasks"'],
  [{ team: waiting, detach: true }, 'Did you mean "detached"?'],
  [{ team: waiting, env: { PORT: 80 } }, '"env"'],
  [{ team: waiting, only: "a" }, '"only"'],
  [{ team: waiting, runId: 5 }, '"runId"'],
  [{ team: waiting, signal: new AbortController() }, '"signal"'],
  [{ team: waiting, concurrency: 0 }, "concurrency"],
  [{ team: waiting, surface: "tmxu" }, 'Did you mean "tmux"?'],
  [{ team: waiting, surface: null }, "provider"],
  [{ team: waiting, surface: { ...provider, name: "headless" } }, "name"],
  [{ team: waiting, surface: { ...provider, close: undefined } }, "close"],
  [{ team: waiting, surface: provider, detached: true }, "detached"],
  [{ team: waiting, signal: AbortSignal.abort(new Error("too late")) }, "too late"],
])("refuses %j before anything starts", async (options, message) => {
  const project = new Project();
  await expect(start(project, options)).rejects.toThrow(message);
  expect(existsSync(project.path(".paneward"))).toBe(false);
});

test.each(Object.entries({ startRun, openRun, listRuns, createSurfaceController }))(
  "%s refuses a string for its options, where it would otherwise use the defaults",
  async (name, call) => {
    await expect(async () => call("r1")).rejects.toMatchObject({
      code: "bad_option",
      message: `${name} takes an object of options.`,
    });
  },
);

test("`paneward resume` lets an open run end, and says so", async () => {
  const project = new Project();
  const run = await start(project, { team: { tasks: { a: "true" } }, keepOpen: true });
  run.leave();
  await run.wait();
  expect(await project.cli(["resume"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("kept open"),
  });
});
