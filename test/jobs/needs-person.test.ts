import { expect, test } from "vitest";
import { runJobs, Service } from "./support/service.js";

test.each([{ message: "Asks: Which?", remedy: "svc answer 1" }, { message: "Asks: Which?" }])(
  "a job that waits with the remedy $remedy needs a person until it goes on",
  async (waiting) => {
    const service = new Service();
    const team = { notify: "cat >> notices" };
    const jobs = await runJobs(service.provider(), { a: { prompt: "wait" } }, { team });
    await jobs.project.event("job.started");
    service.set("job-1", { waiting });
    const remedy = waiting.remedy ?? "Look at job job-1 at svc (https://jobs.example/job-1).";
    expect(JSON.parse(await jobs.project.written("notices"))).toMatchObject({
      type: "job.waiting",
      message: "a: Asks: Which?",
      remedy,
    });
    expect(jobs.task()).toMatchObject({ status: "waiting", waiting: { needsPerson: true, remedy } });
    expect((await jobs.project.cli(["status"])).stdout).toContain(remedy);

    service.set("job-1", { waiting: null });
    await jobs.project.event("job.waiting", {}, { nth: 2 });
    expect(jobs.task()).toMatchObject({ status: "running", waiting: null });
  },
);
