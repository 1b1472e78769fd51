import { renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { LIBRARY, runModule } from "../api/support.js";
import { attemptsOf, Project } from "../support/project.js";

const HOUR_MS = 3_600_000;

/** Hosts a run in a program that first does `prelude`, which stands in for the machine. */
function host(project, prelude) {
  const source = `${prelude}
    const { startRun } = await import("${LIBRARY}");
    const run = await startRun({ runId: "r1" });
    console.log(await run.wait().then(({ status }) => status, (error) => error.message));`;
  return runModule(project, "main.mjs", source);
}

/** The file `jump` says how far the wall clock has been set. */
const SETTABLE_CLOCK = `import { existsSync, readFileSync } from "node:fs";
  const Real = Date;
  const now = () => Real.now() + (existsSync("jump") ? Number(readFileSync("jump", "utf8")) : 0);
  globalThis.Date = class extends Real {
    constructor(...given) { super(...(given.length > 0 ? given : [now()])); }
    static now = now;
  };`;

const PROVIDER = `import { appendFileSync, existsSync } from "node:fs";
  const look = (jobId) => ({ jobId, state: existsSync("job.open") ? "completed" : "running" });
  export default {
    start: () => (appendFileSync("starts", "start\\n"), look("j")),
    status: look, reattach: look, result: look, cancel() {},
  };`;

describe("when the wall clock jumps", () => {
  const agents = {
    limited: { command: '[ $PANEWARD_ATTEMPT = 2 ] || { echo "429 Too Many Requests"; exit 1; }' },
  };
  const waits = (timeout, backoff) => ({
    agents,
    jobProviders: { cloud: "./provider.mjs" },
    recovery: { backoff: [backoff] },
    approvals: { expireAfter: "30m" },
    tasks: {
      job: { job: "cloud", prompt: "Render it.", timeout, retries: timeout === "10m" ? 1 : 0 },
      agent: { agent: "limited", prompt: "Go." },
      held: "paneward hold --key k",
    },
  });

  async function jumped(team, byMs) {
    const project = new Project(team);
    project.write("provider.mjs", PROVIDER);
    const { done } = host(project, SETTABLE_CLOCK);
    for (const type of ["job.started", "recovery.scheduled", "approval.requested"]) await project.event(type);
    project.write("jump.part", String(byMs));
    renameSync(project.path("jump.part"), project.path("jump"));
    return { project, done };
  }

  test("an hour ahead, no job times out, no back-off ends and no call expires", async () => {
    const { project } = await jumped(waits("10m", "10m"), HOUR_MS);
    expect((await project.cli(["approve", "a1"])).code).toBe(0);
    project.open("job");
    await project.event("task.succeeded", { taskId: "job" });
    expect(attemptsOf(await project.status())).toMatchObject({
      job: ["headless:succeeded"],
      agent: ["headless:failed"],
    });
    expect(project.read("starts")).toBe("start\n");
  });

  test("an hour back, the timeout and the back-off end all the same", async () => {
    const { project, done } = await jumped(waits("4s", "4s"), -HOUR_MS);
    await project.cli(["approve", "a1"]);
    await done;
    expect(attemptsOf(await project.status())).toMatchObject({
      job: ["headless:timed_out"],
      agent: ["headless:failed", "headless:succeeded"],
    });
  });
});

test("a journal that the disk fails to flush stops the run with that error", async () => {
  const project = new Project({ tasks: { a: "touch broken", b: { run: "sleep 600", needs: "a" } } });
  const failingDisk = `import { existsSync } from "node:fs";
    import { open } from "node:fs/promises";
    const file = await open("team.yaml");
    Object.getPrototypeOf(file).datasync = async () => {
      if (existsSync("broken")) throw Object.assign(new Error("EIO: i/o error, fdatasync"), { code: "EIO" });
    };
    await file.close();`;
  expect((await host(project, failingDisk).done).stdout).toMatch(/^The disk has failed: .*EIO/);
});
