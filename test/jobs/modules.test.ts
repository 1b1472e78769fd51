import { expect, test } from "vitest";
import { Project } from "../support/project.js";

/** A project whose one job goes to a module with no `find` and no `cancel`. */
function withModule(state, inStart = "") {
  const project = new Project({
    jobProviders: { svc: "./svc.mjs" },
    tasks: { a: { job: "svc", prompt: "p" } },
  });
  project.write(
    "svc.mjs",
    `const look = () => ({ jobId: "J", state: "${state}", url: "https://jobs.example/J" });
    const start = async () => { ${inStart}; await new Promise(setImmediate); await new Promise(setImmediate); return look(); };
    export default { start, status: look, reattach: look, result: look };`,
  );
  return project;
}

test("a promise that a provider leaves rejected is noted, and costs the runner nothing", async () => {
  const project = withModule("completed", 'Promise.reject(new Error("no telemetry"))');
  expect([(await project.run().done).code, project.events("runner.started").length]).toEqual([0, 1]);
  expect(project.read(".paneward/runs/r1/diagnostics.log")).toContain("no telemetry");
});

test("an exception that kills the runner is noted", async () => {
  const project = withModule("completed", 'setImmediate(() => { throw new Error("out of the blue"); })');
  const { json, stderr } = await project.run().done;
  expect([json.tasks[0].error.code, stderr]).toEqual([
    "dispatch_in_doubt",
    expect.stringContaining("diagnostics.log"),
  ]);
  expect(project.read(".paneward/runs/r1/diagnostics.log")).toContain("out of the blue");
});

test.each([[[]], [["a"]]])("`cancel` with %j says that a job is still running, and where", async (args) => {
  const project = withModule("running");
  await project.run(["--detach"]).done;
  await project.event("job.started");
  expect((await project.cli(["cancel", ...args])).stdout).toMatch(
    /a: Job J .*jobs.example\/J.* is still running/,
  );
});
