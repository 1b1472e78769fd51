import { once } from "node:events";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { callProgram } from "../../src/os/call-program.js";
import { IS_LINUX } from "../../src/os/platform.js";
import { attemptsOf, CLI, gate, Project } from "../support/project.js";
import { until } from "../support/until.js";

const env = { PATH: process.env.PATH };
const never = new AbortController().signal;
const shell = (script, signal = never) => callProgram(["sh", "-c", script], env, signal);

test("a call gives the exit code and both outputs, whole", async () => {
  expect(await shell("cat; yes é | head -n 100000; echo no >&2; exit 7")).toEqual({
    exitCode: 7,
    signal: null,
    stdout: "é\n".repeat(100_000),
    stderr: "no\n",
  });
});

test("a program that closes its outputs is still waited for", async () => {
  const project = new Project();
  const call = shell(`cd ${project.dir}; exec >&- 2>&-; echo > closed; ${gate("a")}; exit 4`);
  await project.written("closed");
  project.open("a");
  expect((await call).exitCode).toBe(4);
});

test("an abort kills and reaps the program, though another process holds its output", async () => {
  const project = new Project();
  const stop = new AbortController();
  const holder = `(while [ -e pid ]; do sleep 0.02; done) &`;
  const call = shell(`cd ${project.dir}; : > pid; ${holder} echo $$ > pid; kill -STOP $$`, stop.signal);
  const pid = Number(await project.written("pid"));
  stop.abort(new Error("too late"));
  await expect(call).rejects.toThrow("too late");
  await until("it has been reaped", () => {
    try {
      return !process.kill(pid, 0);
    } catch {
      return true;
    }
  });
});

test.runIf(IS_LINUX)("no call leaves a descriptor open, and a missing program is an ENOENT", async () => {
  await shell("true");
  const before = readdirSync("/proc/self/fd").length;
  for (let count = 0; count < 20; count++) {
    await shell("true");
    await expect(callProgram(["no-such-program"], env, never)).rejects.toMatchObject({ code: "ENOENT" });
  }
  expect(readdirSync("/proc/self/fd").length).toBeLessThan(before + 20);
});

test("a run that is driven from a worker thread gets its tmux pane", async () => {
  const project = new Project();
  const options = { team: { tasks: { a: "true" } }, surface: "tmux", cwd: project.dir, env: project.env };
  const source = `import(${JSON.stringify(join(dirname(CLI), "index.js"))}).then(async ({ startRun }) => {
    const warnings = [];
    process.on("warning", ({ message }) => warnings.push(message));
    const run = await startRun(${JSON.stringify(options)});
    require("node:worker_threads").parentPort.postMessage({ status: await run.wait(), warnings });
  })`;
  const [{ status, warnings }] = await once(new Worker(source, { eval: true }), "message");
  expect(attemptsOf(status)).toEqual({ a: ["tmux:succeeded"] });
  expect(warnings).toEqual([]);
});
