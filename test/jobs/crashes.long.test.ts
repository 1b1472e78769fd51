import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { Project } from "../support/project.js";

const team = {
  surface: "headless",
  jobProviders: { svc: fileURLToPath(new URL("support/dying-provider.mjs", import.meta.url)) },
  tasks: { a: { job: "svc", prompt: "Pay the invoice.", retries: 3 } },
};

/** Runs the team once for each step up to the task's end. `paneward run` resumes a runner that has died. */
async function* deaths(env) {
  for (let step = 1, diedAt = ""; diedAt !== "task.succeeded"; step++) {
    const project = new Project(team);
    Object.assign(project.env, env, { SERVICE_DIR: project.dir, DIE_AT: String(step) });
    const { code, json } = await project.run().done;
    diedAt = project.read("died").trim();
    expect(diedAt, `step ${step} was reached`).not.toBe("");
    const starts = () => project.read("starts").split("\n").length - 1;
    yield { project, diedAt, code, task: json.tasks[0], starts };
  }
}

const MILESTONES = [
  "job.dispatching",
  "start, before the job",
  "start, after the job",
  "job.started",
  "result",
];

test("the request is flushed before start is called, and the job's id right after", async () => {
  const project = new Project(team);
  await project.run([], { env: { SERVICE_DIR: project.dir } }).done;
  expect(project.read("trace")).toMatch(
    /^job.dispatching\nflushed\n(.*\n)*start, before the job\nstart, after the job\njob.started\nflushed\n/m,
  );
});

test("with find, a runner killed at any step leaves exactly one job", { timeout: 600_000 }, async () => {
  const seen = [];
  for await (const { diedAt, code, task, starts } of deaths({ HAS_FIND: "1" })) {
    seen.push(diedAt);
    expect({ code, result: task.result, starts: starts(), attempts: task.attempts.length }, diedAt).toEqual({
      code: 0,
      result: "the answer",
      starts: 1,
      attempts: 1,
    });
  }
  expect(seen).toEqual(expect.arrayContaining(MILESTONES));
});

test("without find, a runner killed in mid-dispatch leaves the task to a person", {
  timeout: 600_000,
}, async () => {
  let [isInDoubt, hasJob] = [false, false];
  for await (const { project, diedAt, code, task, starts } of deaths({})) {
    isInDoubt = diedAt === "job.dispatching" || (isInDoubt && diedAt !== "job.started");
    hasJob ||= diedAt === "start, after the job";
    expect({ code, error: task.error?.code, starts: starts() }, diedAt).toEqual(
      isInDoubt
        ? { code: 2, error: "dispatch_in_doubt", starts: hasJob ? 1 : 0 }
        : { code: 0, error: undefined, starts: 1 },
    );
    if (diedAt !== "start, after the job") continue;
    await project.cli(["resume"]);
    expect(starts()).toBe(1);
    expect((await project.cli(["retry", "a"])).code).toBe(0);
    expect(starts()).toBe(2);
  }
  expect(hasJob).toBe(true);
});
